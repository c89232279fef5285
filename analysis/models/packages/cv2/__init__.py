"""OpenCV's images are NumPy arrays. A function that is not here gives an unknown."""

from _trainlint import inert
from cv2._arguments import error
from cv2._colours import *
from cv2._constants import *
from cv2._files import imdecode, imread, imwrite
from cv2._filters import *
from cv2._geometry import *

setNumThreads = setUseOptimized = ocl = imshow = waitKey = namedWindow = destroyAllWindows = inert()
getTextSize = getStructuringElement = findContours = contourArea = boundingRect = calcHist = moments = inert()
minAreaRect = inert()
