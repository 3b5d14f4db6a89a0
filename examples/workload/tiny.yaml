# Trains a tiny ResNet from scratch. It downloads nothing.
script: train.py
model:
  architecture: transformers:ResNetForImageClassification
  config: {model_type: resnet, embedding_size: 16, hidden_sizes: [16, 32], depths: [1, 1], num_labels: 4}
shards: shards/*.zst
images: {size: 32, mean: [0.5], std: [0.25]}
parameters: {learning_rate: 3e-2}
batch_size: 16
steps: 20
rounds: 3
memory: 2GiB
timeout: 10m
