"""Only the mixin that models inherit from. Whatever would be downloaded is unknown."""


class PyTorchModelHubMixin:
    __others__ = (
        "_hub_mixin_config _hub_mixin_info from_pretrained generate_model_card push_to_hub save_pretrained"
    )
