"""Facts about values and control flow that passes share."""
