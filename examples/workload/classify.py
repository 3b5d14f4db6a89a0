"""Saves a classifier's logits for the first images of a shard."""

import torch
from safetensors.torch import load

from apitest.workloads.script import current_job

job = current_job()
model = job.place(job.build_model())
images = load(job.shards[job.first_shard])["images"][: job.batch_size]
with torch.no_grad():
    output = model(job.prepare_images(images))
job.save_report({"logits": getattr(output, "logits", output)})
