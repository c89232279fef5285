"""Its one module is `yacs.config`."""
