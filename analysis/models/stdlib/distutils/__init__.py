"""The two helpers that training scripts take from it."""
