from time import perf_counter

default_timer = perf_counter
