"""Imports the frameworks as an executor would, for `apitest doctor`, and says which of them see a GPU."""

import importlib

from apitest.executor.checker import preload


def main(*frameworks: str) -> None:
    preload(set(frameworks))
    for name in frameworks:
        module = importlib.import_module(name)
        cuda = module.cuda if name == "torch" else module.device.cuda
        print(f"{name}: {cuda.device_count() or 'no'} GPU")
