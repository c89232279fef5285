"""Downloads are not followed."""
