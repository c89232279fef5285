"""The element tree."""
