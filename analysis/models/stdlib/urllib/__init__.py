"""Downloads are not followed."""

__others__ = "error response robotparser"
