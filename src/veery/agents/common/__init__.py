"""The parts that several agent programs share."""
