"""Small passes: the localizer, divergence lowering, and the last touches for llc."""
