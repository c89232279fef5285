train: ../images/train
val: ../images/val
nc: 2
