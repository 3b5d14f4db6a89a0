"""Writes a small data set to shards/: noisy pictures of stripes, labelled by their direction."""

from pathlib import Path

import numpy as np
import zstandard
from safetensors.numpy import save


def shard(seed, count=64, size=64):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 4, count)
    angles = (labels * np.pi / 4)[:, None, None]
    rows, columns = np.mgrid[:size, :size]
    waves = np.sin((rows * np.sin(angles) + columns * np.cos(angles)) / 2 + random.uniform(0, 6, angles.shape))
    images = 128 + 60 * waves[..., None] + random.uniform(-60, 60, (count, size, size, 3))
    return zstandard.compress(save({"images": images.astype("uint8"), "labels": labels}))


if __name__ == "__main__":
    folder = Path(__file__).with_name("shards")
    folder.mkdir(exist_ok=True)
    for number in range(6):
        (folder / f"part-{number}.zst").write_bytes(shard(number))
