from albumentations.augmentations.geometric import *
from albumentations.augmentations.transforms import *
