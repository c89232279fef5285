"""Work is done in place, when it is handed over."""
