train: images/train
val: images/val
names:
  1: bolt
  2: nut
