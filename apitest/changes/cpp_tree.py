"""The C++ and CUDA files of a checkout, and which includes which. A file is parsed only when it is asked for."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from apitest.changes import cpp_file, macros
from apitest.changes.checkout import Checkout
from apitest.changes.cpp_file import CppFile
from apitest.changes.macros import Macro

UNITS = (".cc", ".cpp", ".cxx", ".c", ".cu", ".kps", ".xpu", ".hip")
SOURCES = (*UNITS, ".h", ".hpp", ".cuh", ".inl", ".inc")
_INCLUDE = re.compile(rb'#[ \t]*include[ \t]*(?:"|<(?=[^>\n]*/))([^">\n]+)')
# A search is fast only for a known start, so this one is made in the reversed text.
_KERNEL_BACKWARDS = re.compile(rb"lenreK\w+")


class CppTree:
    def __init__(self, checkout: Checkout) -> None:
        self.data = {path: checkout.read(path) for path in checkout.native_files if path.endswith(SOURCES)}
        self._by_name: dict[str, list[str]] = defaultdict(list)
        # By what stands in an #include: the files that have it. By a file's name: all such texts that end in it.
        self._spelling: dict[bytes, list[str]] = defaultdict(list)
        self._spellings: dict[str, list[bytes]] = defaultdict(list)
        self._naming: dict[bytes, list[str]] = defaultdict(list)
        for path, data in self.data.items():
            self._by_name[path.rpartition("/")[2]].append(path)
            for spelled in _INCLUDE.findall(data):
                self._spelling[spelled].append(path)
            for name in set(_KERNEL_BACKWARDS.findall(data[::-1])) if path.startswith("paddle/phi/") else ():
                self._naming[name].append(path)
        for spelled in self._spelling:
            self._spellings[os.fsdecode(spelled).rpartition("/")[2]].append(spelled)
        self.parsed = cache(lambda path: self.parse(path, self.data[path]))
        self.included = cache(lambda path: _closure(path, self._includes))
        self.includers = cache(lambda path: _closure(path, self._direct_includers))
        self._includes = cache(self._direct_includes)
        self._macros = cache(self._macros_of)

    def with_name(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def naming_kernel(self, function: str) -> list[str]:
        """The files that have this word, if it ends in `Kernel`."""
        return self._naming.get(function.encode()[::-1], [])

    def parse(self, path: str, data: bytes) -> CppFile:
        @cache
        def included(name: str) -> list[Macro]:
            headers = sorted(each for each in self.included(path) if name in self._defined(each))
            return list(dict.fromkeys(macro for each in headers for macro in self._macros(each).get(name, ())))

        code = macros.code_of(data)
        return cpp_file.parse(code, macros.macros_in(code), included)

    def _defined(self, path: str) -> frozenset[str]:
        return _defined_in(self.data[path])

    def _macros_of(self, path: str) -> dict[str, list[Macro]]:
        return macros.macros_in(macros.code_of(self.data[path]))

    def _meant(self, path: str, spelled: bytes) -> list[str]:
        """A header is beside the file, or under the root, or under a folder that only the build knows."""
        name = os.fsdecode(spelled)
        if name.startswith("paddle/") and name in self.data:
            return [name]
        if (beside := os.path.normpath(f"{path}/../{name}")) in self.data:
            return [beside]
        return [each for each in self.with_name(name.rpartition("/")[2]) if each.endswith(f"/{name}")]

    def _direct_includes(self, path: str) -> list[str]:
        return [header for spelled in _INCLUDE.findall(self.data[path]) for header in self._meant(path, spelled)]

    def _direct_includers(self, header: str) -> list[str]:
        spellings = self._spellings.get(header.rpartition("/")[2], ())
        return [path for each in spellings for path in self._spelling[each] if header in self._meant(path, each)]


@cache
def _defined_in(data: bytes) -> frozenset[str]:
    return frozenset(name.decode() for name in re.findall(rb"#[ \t]*define[ \t]+(\w+)", data))


def _closure(start: str, step: Callable[[str], Iterable[str]]) -> frozenset[str]:
    """With `start` itself."""
    found, waiting = {start}, [start]
    while waiting:
        new = set(step(waiting.pop())) - found
        found |= new
        waiting += new
    return frozenset(found)
