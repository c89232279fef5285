"""The functions behind the layers."""

from torch.nn import _reduction as _Reduction
from torch.nn.functional._activation import *
from torch.nn.functional._conv import *
from torch.nn.functional._linear import *
from torch.nn.functional._loss import *
from torch.nn.functional._norm import *
from torch.nn.functional._pooling import *
from torch.nn.functional._resize import *

__others__ = """
_VF _canonical_mask _get_softmax_dim _in_projection _in_projection_packed _list_with_default _mha_shape_check
_none_or_dtype _pair _single _triple _verify_batch_size adaptive_max_pool1d_with_indices
adaptive_max_pool2d_with_indices adaptive_max_pool3d_with_indices conv_tbc fractional_max_pool2d
fractional_max_pool2d_with_indices fractional_max_pool3d fractional_max_pool3d_with_indices grad
handle_torch_function has_torch_function has_torch_function_unary has_torch_function_variadic lp_pool3d math
max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices multi_head_attention_forward
native_channel_shuffle pdist rms_norm torch utils warnings Callable List Optional Tuple Union grouped_mm
scaled_mm
"""
