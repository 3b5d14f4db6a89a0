"""Trains whatever image classifier the spec names."""

import itertools

import torch
from safetensors.torch import load

from apitest.workloads.script import current_job

job = current_job()


def batches():
    for index in itertools.count(job.first_shard):
        shard = load(job.shards[index % len(job.shards)])
        yield from zip(shard["images"].split(job.batch_size), shard["labels"].split(job.batch_size), strict=True)


# A round that is run again then gives the same weights.
torch.manual_seed(job.round)
model = job.place(job.build_model())
optimizer = torch.optim.SGD(model.parameters(), job.parameters["learning_rate"], momentum=0.9)
for step, (images, labels) in enumerate(itertools.islice(batches(), job.steps)):
    if job.should_stop():
        break
    output = model(job.prepare_images(images))
    logits, labels = getattr(output, "logits", output), labels.to(job.device)
    loss = torch.nn.functional.cross_entropy(logits, labels)
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    job.report(step, loss=loss, accuracy=(logits.argmax(1) == labels).float().mean())
job.save_model(model)
