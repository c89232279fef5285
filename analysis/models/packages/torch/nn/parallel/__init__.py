from torch.nn.parallel._wrappers import DataParallel, DistributedDataParallel, data_parallel
