"""The line that an agent program shows under its prompt.

It starts anew every few seconds for each agent, so what it always needs imports neither `typing`
nor anything that scans the fleet.
"""
