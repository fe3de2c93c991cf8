"""Cuts any container of keys into the pieces that the native module takes."""

import array
import sys
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

_BLOCK = 1 << 16
_ARROW = ("__arrow_c_array__", "__arrow_c_stream__")


def is_array(keys: object) -> bool:
    return any(hasattr(keys, name) for name in ("__array__", *_ARROW))


def _plain(keys: Any) -> Any:
    """An array as Arrow or a buffer, or else as an iterable of Python objects."""
    if type(keys).__module__.startswith("pandas"):
        if keys.ndim == 2 and keys.shape[1] == 1:
            keys = keys.iloc[:, 0]
        series = sys.modules["pandas"].Series(keys, copy=False)
        # Not every release exports Arrow by itself.
        if series.dtype != object and sys.modules.get("pyarrow"):
            return sys.modules["pyarrow"].array(series)
        keys = series.astype(object) if series.hasnans else series
    elif type(keys).__module__.startswith("polars") and str(getattr(keys, "dtype", "")) == "Object":
        return keys.to_list()  # As Arrow, it would give the objects' addresses.
    elif hasattr(keys, "__arrow_c_array__") or hasattr(keys, "__arrow_c_stream__"):
        return keys
    numpy = sys.modules["numpy"]
    if numpy.ma.isMaskedArray(keys):
        arrow = sys.modules.get("pyarrow")
        plain = arrow and keys.ndim == 1 and keys.dtype.kind in "iu" and keys.dtype.isnative
        return arrow.array(keys) if arrow and plain else keys.tolist()
    keys = numpy.asarray(keys)
    if keys.ndim == 1 and (keys.dtype.kind in "OUT" or keys.size == 0):
        return (
            key for at in range(0, len(keys), _BLOCK) for key in keys[at : at + _BLOCK].tolist()
        )
    if keys.dtype.kind not in "iufSV":
        raise TypeError(f"an array of keys holds integers or strings, not {keys.dtype}")
    return numpy.require(keys, keys.dtype.newbyteorder("="), ["C", "A"])


def _chunks(pyarrow: Any, part: Any) -> Any:
    return [pyarrow.array(part)] if hasattr(part, _ARROW[0]) else pyarrow.chunked_array(part).chunks


def _joined(stream: Any) -> Any:
    """A stream of Arrow arrays as one piece."""
    if type(stream).__module__.startswith("polars"):
        return stream.rechunk()
    import pyarrow

    if isinstance(stream, list):
        stream = [chunk for part in stream for chunk in _chunks(pyarrow, part)]
    return pyarrow.chunked_array(stream).combine_chunks()


def batches(keys: Any, *, whole: bool = False) -> Iterator[object]:
    """With `whole` it is one piece, so that a change can be checked before any of it is made."""
    whole_bytes = (
        isinstance(keys, memoryview)
        and keys.format == "B"
        and isinstance(keys.obj, bytes | bytearray)
    )
    if whole_bytes or isinstance(keys, str | bytes | bytearray):
        raise TypeError("this takes many keys; put a single one in a list")
    if is_array(keys):
        keys = _plain(keys)
    if whole and hasattr(keys, "__arrow_c_stream__") and not hasattr(keys, "__arrow_c_array__"):
        keys = _joined(keys)
    if is_array(keys) or isinstance(keys, array.array | memoryview):
        yield keys
        return
    remaining = iter(keys)
    first = tuple(islice(remaining, 1))
    remaining = chain(first, remaining)
    if first and any(hasattr(first[0], name) for name in _ARROW):
        # Such as the batches of a Parquet file.
        yield from [_joined(list(remaining))] if whole else remaining
    elif whole:
        yield list(remaining)
    else:
        while block := tuple(islice(remaining, _BLOCK)):
            yield block
