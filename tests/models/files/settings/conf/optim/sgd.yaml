_target_: builtins.dict
lr: 1e-2
