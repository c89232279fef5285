"""COCO annotations are read from the real file. Scores are outcomes of training."""
