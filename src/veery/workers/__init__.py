"""Starts, drives and ends workers. Functions here print nothing and raise VeeryError."""
