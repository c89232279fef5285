"""XML files are read whole, and never changed."""
