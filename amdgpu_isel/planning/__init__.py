"""Passes that llc lacks: addresses planned together, and an order that saves registers."""
