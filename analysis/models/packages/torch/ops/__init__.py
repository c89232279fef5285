"""Native operators, by the library that registers them."""
