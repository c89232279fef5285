from torch.nn import functional, init, utils
from torch.nn.modules import *
from torch.nn.parallel import DataParallel
from torch.nn.parameter import Parameter, UninitializedParameter

__others__ = """
AdaptiveLogSoftmaxWithLoss Buffer Container CrossMapLRN2d FractionalMaxPool2d FractionalMaxPool3d LPPool3d
LazyInstanceNorm1d LazyInstanceNorm2d LazyInstanceNorm3d RMSNorm UninitializedBuffer attention common_types
factory_kwargs grad intrinsic qat quantizable quantized
"""
