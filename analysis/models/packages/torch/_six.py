"""Leftovers of Python 2, which torch 2 dropped."""

import collections.abc

from _releases import at_least

if at_least("torch", 2, 0):
    raise ModuleNotFoundError("No module named 'torch._six'")

inf = float("inf")
string_classes = (str,)
int_classes = int
container_abcs = collections.abc
