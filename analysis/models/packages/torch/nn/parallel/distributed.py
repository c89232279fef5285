from torch.nn.parallel._wrappers import DistributedDataParallel  # noqa: F401
