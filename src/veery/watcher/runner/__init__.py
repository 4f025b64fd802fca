"""The process that works through the queues. It runs only while something waits.

It alone holds the environments of the workers that are still to start or to land, in memory. A
second process, the standby, has a copy, and takes over when the first dies.
"""
