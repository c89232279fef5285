path: files/yolo/images
train: [train, val]
validation: val
names:
  0: bolt
  1: 7
