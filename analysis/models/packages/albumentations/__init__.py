"""Follows the releases from 1.0 to 2.0, so a transform ignores the settings that it does not need."""

from _trainlint import unknown, version
from albumentations.augmentations import *
from albumentations.core.composition import *
from albumentations.core.transforms_interface import BasicTransform, DualTransform, ImageOnlyTransform, NoOp
from albumentations.pytorch import ToTensorV2

__version__ = version("albumentations") or unknown(str)
