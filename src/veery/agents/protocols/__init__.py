"""What a program's package must offer, as one Protocol for each role."""
