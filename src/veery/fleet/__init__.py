"""Gathers the evidence about every agent and turns it into verdicts."""
