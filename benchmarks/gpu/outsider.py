"""Another user's job: takes half of the card for TAKE seconds, frees it for FREE seconds, and so on."""

import sys
import time

import torch

take, free = map(float, sys.argv[1:])
half = torch.cuda.mem_get_info()[1] // 2
while True:
    try:
        held = torch.empty(half, dtype=torch.uint8, device="cuda")
    except torch.OutOfMemoryError:
        time.sleep(0.05)
        continue
    print("took", time.time(), flush=True)
    time.sleep(take)
    del held
    torch.cuda.empty_cache()
    time.sleep(free)
