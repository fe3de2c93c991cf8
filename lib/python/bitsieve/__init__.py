"""Bloom filters and bitmaps in memory-mapped files."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING

from . import _core
from ._batches import batches
from ._errors import DamagedError, Error, FileError, InvalidError
from ._filter import Filter
from ._types import Info, Keys, Options, Path, Resources, checked, make_info

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "DamagedError",
    "Error",
    "FileError",
    "Filter",
    "Info",
    "InvalidError",
    "build",
    "create",
    "merge",
    "open",
    "verify",
]
__version__ = _core.version()


def build(path: Path, keys: Keys, **options: Unpack[Options]) -> Info:
    """Makes a file from keys, and puts it in place in one step. Nulls are skipped."""
    builder = _core.Builder(path, checked(options, Options))
    for batch in batches(keys):
        builder.add_many(batch)
    return make_info(builder.commit())


def create(path: Path, **options: Unpack[Options]) -> Info:
    """Makes an empty file. It never overwrites."""
    return make_info(_core.create(path, checked(options, Options)))


def open(
    path: Path, *, writable: bool = False, follow: bool = False, **resources: Unpack[Resources]
) -> Filter:
    """Maps an existing file. With `follow`, it moves on to a new file that is swapped in."""
    return Filter(path, writable, follow, checked(resources, Resources))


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
