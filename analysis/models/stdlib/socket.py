from platform import node

gethostname = node
error = OSError
