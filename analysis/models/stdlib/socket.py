from platform import node

from _trainlint import inert

gethostname = node
error = OSError
create_connection = socket = inert()
