"""The two small passes that prepare generic code: the localizer and divergence lowering."""
