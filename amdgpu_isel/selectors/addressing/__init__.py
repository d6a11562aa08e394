"""Address modes. Each is a pure function from a pointer to an `Address`, or to None."""
