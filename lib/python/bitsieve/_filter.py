"""An open file."""

import os
import struct
import sys
from collections.abc import Callable, Iterator
from ipaddress import IPv6Address
from multiprocessing.util import Finalize
from typing import Any
from uuid import UUID

from . import _core
from ._batches import batches, is_array
from ._errors import Error
from ._input import Input, Lines
from ._types import Info, Key, Keys, Member, Path, Writable, make_info

_MEMBERS: dict[str, Callable[[int], Member]] = {
    "int": lambda value: value - (value >> 127 << 128),
    "ip": lambda value: IPv6Address(value).ipv4_mapped or IPv6Address(value),
    "uuid": lambda value: UUID(int=value),
}


def _answers(keys: Keys, parts: list[bytearray]) -> Any:
    joined = parts[0] if len(parts) == 1 else bytearray().join(parts)
    if is_array(keys) and "numpy" in sys.modules:
        return sys.modules["numpy"].frombuffer(joined, dtype=bool)
    return memoryview(joined).cast("?").tolist()


class Filter(_core.Reader):
    """What `bitsieve.open` returns. `key in f` looks up one key.

    It is safe from any number of threads, and carries over `fork`. It pickles as its path and its
    identity, so another process maps the same file or gets an error.
    """

    def __init__(
        self,
        source: Path | bytes | tuple[int, int, int],
        writable: bool,
        follow: bool,
        resources: dict[str, object],
    ) -> None:
        if writable and follow:
            raise ValueError("a file is never swapped under a writer, so it cannot follow")
        super().__init__()
        self._source = source
        self._arguments = (writable, follow, resources)
        self._writers: dict[int, tuple[_core.Writer, Finalize]] = {}
        options = {"threads": _core.available_threads()} | resources
        self.path = "" if isinstance(source, bytes | tuple) else os.path.abspath(source)
        if isinstance(source, bytes):
            self._open_bytes(source, options)
        elif isinstance(source, tuple):
            self._open_part(*source, options)
        else:
            # The writer comes first: while it is there, the path cannot come to name another file.
            if writable:
                self._join()
            self._open(source, follow, options)

    def contains_many(self, keys: Keys) -> Any:
        """One answer for each key: a NumPy array for an array, else a list. A null is absent."""
        return _answers(keys, [self._contains_many(batch) for batch in batches(keys)])

    def query(self, files: Input, out: Writable | None = None, *, invert: bool = False) -> Lines:
        """Writes the lines whose key is present, or with `invert` absent, and counts them."""
        return Lines(*self._query(files.options, out, invert))

    def runs(self, times: str = "1-many") -> Iterator[tuple[Member, Member]]:
        """The first and last of each run of consecutive members of an exact kind, in order."""
        member = _MEMBERS.get(self._rule(), int)
        return ((member(first), member(last)) for first, last in self._values(times))

    def members(self, times: str = "1-many") -> Iterator[Member]:
        """Of an exact kind, in order. In a tally, `times` selects by how often a value came."""
        member = _MEMBERS.get(self._rule(), int)
        return (
            member((first + n) % 2**128)
            for first, last in self._values(times)
            for n in range((last - first) % 2**128 + 1)
        )

    def __iter__(self) -> Iterator[Member]:
        return self.members()

    def __len__(self) -> int:
        info = self.info
        if not info.keys_exact and info.fpr_target != 0:
            raise TypeError("this filter does not know its exact number of keys; see f.info.keys")
        return info.keys

    def __bool__(self) -> bool:
        return True

    def refresh(self) -> None:
        """With `follow`: looks for a swap now, and waits until it is in use or rejected."""
        self._refresh()

    @property
    def rejection(self) -> Error | None:
        """Why the file that was last swapped in is not in use, if it is not."""
        return self._rejection()

    @property
    def info(self) -> Info:
        return make_info(self._info())

    def add_many(self, keys: Keys | Input) -> None:
        """Nulls are skipped. If it raises, some of the keys may have been added.

        A counting filter or a tally takes all of them or none.
        """
        self._change(keys, adds=True)

    def add_new_many(self, keys: Keys) -> Any:
        """As `add_new` for each key, with answers as from `contains_many`."""
        writer, rule = self._writer(), self._rule()
        return _answers(
            keys, [writer.add_new_many(each, rule) for each in batches(keys, whole=True)]
        )

    def dedup(self, files: Input, out: Writable) -> Lines:
        """Writes the lines whose key is new, and adds them."""
        return Lines(*self._writer().dedup(files.options, out))

    def remove(self, key: Key) -> None:
        """For a counting filter, a bitmap or `ranges`. An absent key is an error."""
        if key is None:
            raise TypeError("None is not a key")
        self.remove_many([key])

    def remove_many(self, keys: Keys | Input) -> None:
        """If any key is bad or absent, nothing changes."""
        self._change(keys, adds=False)

    def sync(self) -> None:
        """Makes all adds so far durable."""
        self._writer().sync()

    def close(self) -> None:
        """Seals the file if this is its last writer."""
        self._close()
        if joined := self._writers.pop(os.getpid(), None):
            joined[1]()

    def __enter__(self) -> "Filter":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<bitsieve.Filter {self.path!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._source, tuple):
            raise TypeError("a filter that was opened by a descriptor cannot be pickled")
        if isinstance(self._source, bytes):
            return Filter, (self._source, *self._arguments)
        return reopen, (self.path, self._identity(), *self._arguments)

    def _values(self, times: str) -> Iterator[tuple[int, int]]:
        runs = self._runs(times)
        return (
            (a << 64 | b, c << 64 | d)
            for some in iter(runs.next, b"")
            for a, b, c, d in struct.iter_unpack("4Q", some)
        )

    def _change(self, keys: Keys | Input, *, adds: bool) -> None:
        if isinstance(keys, Input):
            return self._writer().change_by_input(keys.options, adds)
        for batch in batches(keys, whole=not adds or self._counts()):
            self._writer().change(batch, self._rule(), adds)

    def _join(self) -> _core.Writer:
        writer = _core.Writer(self.path, self._arguments[2])
        # Unlike atexit, this also runs at the end of a multiprocessing child.
        closer = Finalize(self, writer.close, exitpriority=0)
        return self._writers.setdefault(os.getpid(), (writer, closer))[0]

    def _writer(self) -> _core.Writer:
        if joined := self._writers.get(os.getpid()):
            return joined[0]
        if not self._arguments[0]:
            raise Error(f"{self.path}: is open read-only; open it with writable=True")
        # A child of fork needs a writer of its own, of the file that its reader maps.
        identity = self._identity()
        writer = self._join()
        try:
            reopen(self.path, identity, False, False, {})
        except Error:
            self._writers.pop(os.getpid())[1]()
            raise
        return writer


def reopen(
    path: str, identity: str, writable: bool, follow: bool, resources: dict[str, object]
) -> Filter:
    opened = Filter(path, writable, follow, resources)
    if not follow and opened._identity() != identity:
        opened.close()
        raise Error(
            f"{path}: has been replaced since it was opened; open it again, or use follow=True"
        )
    return opened
