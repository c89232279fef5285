"""Only what data loaders commonly use. The rest is unknown."""
