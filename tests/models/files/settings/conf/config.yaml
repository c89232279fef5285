defaults:
  - model: small
  - optim: sgd
  - optional local: default
  - _self_
  - experiment: null
epochs: 3
width: ${model.width}
