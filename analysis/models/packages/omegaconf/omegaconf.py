from . import MISSING, DictConfig, ListConfig, OmegaConf, open_dict

__all__ = ["MISSING", "DictConfig", "ListConfig", "OmegaConf", "open_dict"]
