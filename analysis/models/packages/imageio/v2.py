from imageio import imread, imsave, imwrite, mimsave

__all__ = ["imread", "imsave", "imwrite", "mimsave"]
