"""Shapes as the documentation writes them, such as "N C H W". Rules, generation and shrinking all read them.

| word | stands for |
|---|---|
| `3`, `_` | that size, or any |
| `N` | one size wherever it stands. With a capital, generated calls make it empty or wide too |
| `groups*C` | a product. A parameter's name stands for its value |
| `<N` | a small size that is at most N |
| `*`, `*S` | any run of sizes, or the same run wherever it stands |
| `~S` | a run that broadcasts to S |

`|` parts alternatives.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

# The sizes and runs that names stand for.
Known = dict[str, Any]


@cache
def alternatives(pattern: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(form.split()) for form in pattern.split("|"))


def is_run(word: str) -> bool:
    return word[0] in "*~"


def matches(words: Sequence[str], shape: Sequence[int], known: Known) -> Iterator[tuple[Known, tuple[Any, ...]]]:
    """Each way in which a shape fits: what is then known, and for each axis, the name that ties it to others."""
    if not words:
        yield from () if shape else [(known, ())]
        return
    word, rest = words[0], words[1:]
    most = len(shape) - sum(not is_run(each) for each in rest)
    if is_run(word):
        lengths = range(most, -1 if any(map(is_run, rest)) else most - 1, -1) if most >= 0 else ()
    else:
        lengths = range(1, 2 if most > 0 else 1)
    for length in lengths:
        value = tuple(shape[:length]) if is_run(word) else shape[0]
        name = word[1:] if is_run(word) else word[0] not in "_<" and not word.isdigit() and word.rpartition("*")[2]
        names = tuple((name, length - at) if name else None for at in range(length))
        exact = (word.isalnum() and not word.isdigit()) or (word[0] == "*" and word[1:])
        if (word.isdigit() and value != int(word)) or (exact and known.get(word, value) != value):
            continue
        for more, later in matches(rest, shape[length:], known | {word: value} if exact else known):
            yield more, names + later
