MODEL:
  NAME: unet
  SIZE: (64, 64)
TRAIN:
  LR: 1e-3
  STEPS: [10, 20]
