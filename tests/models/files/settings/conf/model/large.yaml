defaults:
  - small
width: 32
