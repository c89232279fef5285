"""The libraries under torch. Their switches change nothing that is followed."""

from _trainlint import inert

cuda = mkl = mkldnn = openmp = quantized = inert()
