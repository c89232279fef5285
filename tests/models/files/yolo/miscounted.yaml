train: images/train
val: images/val
nc: 3
names: [bolt, nut]
