classes: 3
train_size: 64
val_size: 90
batch_size: 4
epochs: 40
learning_rate: 0.001
