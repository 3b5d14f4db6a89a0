# Runs a Hugging Face bundle, with the image settings that come with it.
script: classify.py
task: inference
model: hf://microsoft/resnet-50
shards: shards/part-0.zst
batch_size: 4
memory: 2GiB
