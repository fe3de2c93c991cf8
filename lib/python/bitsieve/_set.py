"""Many open files."""

from . import _core
from ._batches import batches
from ._errors import Error
from ._input import Input, Lines
from ._types import Key, Keys, Path, Writable


class FilterSet:
    """What `bitsieve.open_many` returns. Safe from any number of threads, and over `fork`."""

    def __init__(self, paths: list[Path], follow: bool, resources: dict[str, object]) -> None:
        options = {"threads": _core.available_threads()} | resources
        self._files: _core.FilterSet | None = _core.FilterSet(paths, follow, options)

    @property
    def names(self) -> list[str]:
        """Of all the files without labels, and of the lists of the others."""
        return self._open().names()

    def which(self, key: Key | None) -> list[str]:
        """The names of those that hold the key, in byte order."""
        return self._open().which(key)

    def which_many(self, keys: Keys) -> list[list[str]]:
        return [names for batch in batches(keys) for names in self._open().which_many(batch)]

    def query(self, files: Input, out: Writable) -> Lines:
        """Writes what `bitsieve which` prints."""
        return Lines(*self._open().query(files.options, out))

    def refresh(self) -> None:
        """As a Filter's, for all the files."""
        self._open().refresh()

    @property
    def rejection(self) -> Error | None:
        """That of the first file whose last swap was rejected."""
        return self._open().rejection()

    def close(self) -> None:
        self._files = None

    def __enter__(self) -> "FilterSet":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _open(self) -> _core.FilterSet:
        if self._files is None:
            raise ValueError("the files are closed")
        return self._files
