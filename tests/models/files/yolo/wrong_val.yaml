train: images/train
val: images/valid
nc: 2
