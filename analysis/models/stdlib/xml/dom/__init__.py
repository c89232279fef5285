"""The document object model."""
