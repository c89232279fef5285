from torchvision.datasets._published import *
from torchvision.datasets.coco import CocoDetection
from torchvision.datasets.folder import DatasetFolder, ImageFolder
from torchvision.datasets.vision import VisionDataset
