train: images/train
val: images/val
