"""Machine IR: its types and containers, and the text format."""
