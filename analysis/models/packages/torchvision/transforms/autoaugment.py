from torchvision.transforms.transforms import AugMix, AutoAugment, RandAugment, TrivialAugmentWide

__all__ = ["AugMix", "AutoAugment", "RandAugment", "TrivialAugmentWide"]
