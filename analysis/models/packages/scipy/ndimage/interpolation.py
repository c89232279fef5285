from scipy.ndimage import rotate, shift, zoom

__all__ = ["rotate", "shift", "zoom"]
