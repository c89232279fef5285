"""Only versions are modelled."""
