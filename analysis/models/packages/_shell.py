"""What a shell script does to the disk between its starts of Python.

The arguments are the folders that `mkdir` makes. Without any, a program such as `wget` or `cp` has run.
"""

import _disk
from _trainlint import arguments

if len(arguments()) == 1:
    _disk.unsettle()
for folder in arguments()[1:]:
    _disk.make_folder(folder)
