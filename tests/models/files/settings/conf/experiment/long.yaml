# @package _global_
defaults:
  - override /model: large
epochs: 9
