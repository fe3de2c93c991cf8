"""Bloom filters and bitmaps in memory-mapped files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike, fsdecode, fspath
from typing import TYPE_CHECKING

from . import _core
from ._batches import batches
from ._errors import DamagedError, Error, FileError, InvalidError
from ._filter import Filter
from ._input import Input, Lines
from ._set import FilterSet
from ._types import Comparison, Info, Keys, Options, Path, Resources, checked, make_info

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "Comparison",
    "DamagedError",
    "Error",
    "FileError",
    "Filter",
    "FilterSet",
    "Info",
    "Input",
    "InvalidError",
    "Lines",
    "build",
    "build_bytes",
    "compare",
    "create",
    "export_file",
    "from_bytes",
    "from_descriptor",
    "import_file",
    "inspect",
    "install",
    "merge",
    "open",
    "open_many",
    "plan",
    "top",
    "verify",
]
__version__ = _core.version()

_Source = Keys | Input | Mapping[str, Keys | Input]


def _filled(path: Path | None, keys: _Source, options: Options) -> _core.Builder:
    builder = _core.Builder(path, checked(options, Options))

    def add(some: Keys | Input) -> None:
        if isinstance(some, Input):
            return builder.add_input(some.options)
        for batch in batches(some):
            builder.add_many(batch)

    if not options.get("labels") or isinstance(keys, Input):
        add(keys)
    elif isinstance(keys, Mapping):
        for name, members in keys.items():
            builder.begin_list(name)
            add(members)
    else:
        raise TypeError(
            "with labels=True, give an Input, or a dict from each list's name to its keys"
        )
    return builder


def build(path: Path, keys: _Source, **options: Unpack[Options]) -> Info:
    """Makes a file from keys, and puts it in place in one step. Nulls are skipped.

    With `labels=True`, each file of an Input is a list, or `keys` maps names to lists.
    """
    return make_info(_filled(fspath(path), keys, options).commit())


def build_bytes(keys: _Source, **options: Unpack[Options]) -> bytes:
    """What `build` would write."""
    builder = _filled(None, keys, options)
    builder.commit()
    return builder.result()


def create(path: Path, **options: Unpack[Options]) -> Info:
    """Makes an empty file. It never overwrites."""
    return make_info(_core.create(path, checked(options, Options)))


def open(
    path: Path, *, writable: bool = False, follow: bool = False, **resources: Unpack[Resources]
) -> Filter:
    """Maps an existing file. With `follow`, it moves on to a new file that is swapped in."""
    return Filter(fsdecode(path), writable, follow, checked(resources, Resources))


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


def from_bytes(data: bytes | bytearray | memoryview, **resources: Unpack[Resources]) -> Filter:
    """A filter in memory, with the same checks as a file has."""
    own = data if isinstance(data, bytes) else memoryview(data).tobytes()
    return Filter(own, False, False, checked(resources, Resources))


def from_descriptor(
    descriptor: int, offset: int, size: int, **resources: Unpack[Resources]
) -> Filter:
    """A filter inside another file, which may be closed afterwards."""
    return Filter((descriptor, offset, size), False, False, checked(resources, Resources))


def plan(**options: Unpack[Options]) -> Info:
    """Describes the file that `create` would make, with the rate at its capacity."""
    return make_info(_core.plan(checked(options, Options)))


def inspect(path: Path) -> Info:
    with open(path) as opened:
        return opened.info


def verify(path: Path, **resources: Unpack[Resources]) -> str:
    """Checks every byte. Returns "sealed", "writing" or "unclean", or raises DamagedError."""
    return _core.verify(path, checked(resources, Resources))


def compare(a: Path | Filter, b: Path | Filter, **resources: Unpack[Resources]) -> Comparison:
    """Exact for the exact kinds, and an estimate for like filters."""
    first, second = (x if isinstance(x, Filter) else open(x, **resources) for x in (a, b))
    return Comparison(*_core.compare(first, second))


def top(
    files: Input, n: int = 10, *, key: str = "text", **resources: Unpack[Resources]
) -> list[tuple[str, int]]:
    """The most frequent keys with their counts, exactly, within the memory budget."""
    return _core.top(files.options, n, checked(resources, Resources) | {"key": key})


def install(
    source: Path,
    path: Path,
    *,
    expect: str | None = None,
    min_keys: int = 0,
    key: str | None = None,
    **resources: Unpack[Resources],
) -> Info:
    """Verifies a copy of `source`, which may be packed, and swaps it in."""
    own = {"expect": expect, "min_keys": min_keys, "key": key}
    return make_info(_core.install(source, path, checked(resources, Resources) | own))


def import_file(
    format: str,
    source: Path,
    path: Path,
    *,
    funnel: str | None = None,
    key: str | None = None,
    **resources: Unpack[Resources],
) -> Info:
    """Converts another system's filter, such as "guava" or "roaring"."""
    options = checked(resources, Resources) | {"funnel": funnel, "key": key}
    return make_info(_core.import_file(format, source, path, options))


def export_file(
    format: str, path: Path, out: Path, *, force: bool = False, **resources: Unpack[Resources]
) -> None:
    """Writes another system's format. Only `force` replaces what is not of that format."""
    _core.export_file(format, path, out, checked(resources, Resources) | {"force": force})
