"""Bloom filters and bitmaps in memory-mapped files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING

from . import _core
from ._batches import batches
from ._errors import DamagedError, Error, FileError, InvalidError
from ._filter import Filter
from ._set import FilterSet
from ._types import Info, Keys, Options, Path, Resources, checked, make_info

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "DamagedError",
    "Error",
    "FileError",
    "Filter",
    "FilterSet",
    "Info",
    "InvalidError",
    "build",
    "create",
    "merge",
    "open",
    "open_many",
    "verify",
]
__version__ = _core.version()


def build(path: Path, keys: Keys | Mapping[str, Keys], **options: Unpack[Options]) -> Info:
    """Makes a file from keys, and puts it in place in one step. Nulls are skipped.

    With `labels=True`, `keys` maps the name of each list to its keys.
    """
    builder = _core.Builder(path, checked(options, Options))

    def add(some: Keys) -> None:
        for batch in batches(some):
            builder.add_many(batch)

    if not options.get("labels"):
        add(keys)
    elif isinstance(keys, Mapping):
        for name, members in keys.items():
            builder.begin_list(name)
            add(members)
    else:
        raise TypeError("with labels=True, give a dict from the name of each list to its keys")
    return make_info(builder.commit())


def create(path: Path, **options: Unpack[Options]) -> Info:
    """Makes an empty file. It never overwrites."""
    return make_info(_core.create(path, checked(options, Options)))


def open(
    path: Path, *, writable: bool = False, follow: bool = False, **resources: Unpack[Resources]
) -> Filter:
    """Maps an existing file. With `follow`, it moves on to a new file that is swapped in."""
    return Filter(path, writable, follow, checked(resources, Resources))


def open_many(
    paths: Iterable[Path], *, follow: bool = False, **resources: Unpack[Resources]
) -> FilterSet:
    """Maps files of any kinds, to ask which of them, or of their lists, hold a key."""
    if isinstance(paths, str | PathLike):
        raise TypeError("open_many takes a list of files")
    return FilterSet(list(paths), follow, checked(resources, Resources))


def merge(
    out: Path,
    inputs: Iterable[Path],
    *,
    op: str = "union",
    fpr: float | None = None,
    key: str | None = None,
    **resources: Unpack[Resources],
) -> Info:
    """Combines files by "union", "intersect", "subtract" or "xor", within a rate of `fpr`.

    If `out` exists with another key rule than the inputs, `key` must name theirs.
    """
    if isinstance(inputs, str | PathLike):
        raise TypeError("merge takes a list of files")
    return make_info(
        _core.merge(out, list(inputs), op, checked(resources, Resources) | {"fpr": fpr, "key": key})
    )


def verify(path: Path) -> str:
    """Checks every byte. Returns "sealed", "writing" or "unclean", or raises DamagedError."""
    return _core.verify(path)
