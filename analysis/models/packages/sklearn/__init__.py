"""Splits have their real sizes. Scores are outcomes of training, once their inputs have passed the checks."""
