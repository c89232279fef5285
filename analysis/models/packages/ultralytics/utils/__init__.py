"""What the layers need of the utilities."""

from _trainlint import inert

LOGGER = inert()
SAFE_LOAD = False
