train: images/train
valid: images/val
nc: 2
