from torch.nn.utils._reparametrize import remove_spectral_norm, remove_weight_norm, spectral_norm, weight_norm
from torch.nn.utils.clip_grad import clip_grad_norm, clip_grad_norm_, clip_grad_value_
from torch.nn.utils.convert_parameters import parameters_to_vector
