"""An open file."""

import os
import sys
from multiprocessing.util import Finalize
from typing import Any

from . import _core
from ._batches import batches, is_array
from ._errors import Error
from ._types import Info, Key, Keys, Path, make_info


class Filter(_core.Reader):
    """What `bitsieve.open` returns. `key in f` looks up one key.

    It is safe from any number of threads, and carries over `fork`. It pickles as its path and its
    identity, so another process maps the same file or gets an error.
    """

    def __init__(
        self, path: Path, writable: bool, follow: bool, resources: dict[str, object]
    ) -> None:
        if writable and follow:
            raise ValueError("a file is never swapped under a writer, so it cannot follow")
        self.path = os.path.abspath(path)
        self._arguments = (writable, follow, resources)
        self._writers: dict[int, tuple[_core.Writer, Finalize]] = {}
        # The writer comes first: while it is there, the path cannot come to name another file.
        if writable:
            self._join()
        super().__init__(path, follow, {"threads": _core.available_threads()} | resources)

    def contains_many(self, keys: Keys) -> Any:
        """One answer for each key: a NumPy array for an array, else a list. A null is absent."""
        parts = [self._contains_many(batch) for batch in batches(keys)]
        answers = parts[0] if len(parts) == 1 else bytearray().join(parts)
        if is_array(keys) and "numpy" in sys.modules:
            return sys.modules["numpy"].frombuffer(answers, dtype=bool)
        return memoryview(answers).cast("?").tolist()

    @property
    def info(self) -> Info:
        return make_info(self._info())

    def add(self, key: Key) -> None:
        self._writer().add(key)

    def add_many(self, keys: Keys) -> None:
        """Nulls are skipped. If it raises, some of the keys may have been added.

        A counting filter or a tally takes all of them or none.
        """
        for batch in batches(keys, whole=self._counts()):
            self._writer().add_many(batch)

    def remove(self, key: Key) -> None:
        """For a counting filter or a bitmap. An absent key is an error."""
        if key is None:
            raise TypeError("None is not a key")
        self.remove_many([key])

    def remove_many(self, keys: Keys) -> None:
        """If any key is bad or absent, nothing changes."""
        for batch in batches(keys, whole=True):
            self._writer().remove_many(batch)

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
        return reopen, (self.path, self._identity(), *self._arguments)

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
