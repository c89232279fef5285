width: 8
depth: 2
