"""What torch was built with."""

from _trainlint import unknown

cuda = unknown(str)
hip = None
