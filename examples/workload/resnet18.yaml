# Fine-tunes a pretrained model with a new head. It needs timm.
script: train.py
model:
  source: hf://timm/resnet18.a1_in1k
  arguments: {num_classes: 4}
shards: shards/*.zst
images: {size: 64}
parameters: {learning_rate: 1e-2}
batch_size: 16
steps: 12
rounds: 3
memory: 2GiB
timeout: 10m
