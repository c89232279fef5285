from skimage.util import img_as_float, img_as_float32, img_as_float64, img_as_ubyte
