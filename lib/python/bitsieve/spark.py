"""Building and using filters on Spark. The driver and all executors must see the same path."""

import functools
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import numpy
import pandas
import pyarrow
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.pandas.functions import pandas_udf

from . import _core, _filter
from ._types import Info, Path, make_info

_HASHES_AT_ONCE = 1 << 21
_HASHES_IN_A_ROW = 1 << 17
_MOST_SLICES = 1 << 12


class _Count(NamedTuple):
    """What a filter's size and salt depend on."""

    keys: int
    least_hash: int


def _rows(pending: list[bytes], slices: int) -> pyarrow.RecordBatch:
    """Groups hashes into rows of (slice, many hashes), so that Spark shuffles few rows."""
    hashes = numpy.frombuffer(bytearray().join(pending), dtype=numpy.uint64)
    hashes.sort()
    firsts = numpy.array([(index << 64) // slices for index in range(1, slices)], numpy.uint64)
    indexes, blobs = [], []
    for index, group in enumerate(numpy.split(hashes, hashes.searchsorted(firsts))):
        for at in range(0, len(group), _HASHES_IN_A_ROW):
            indexes.append(index)
            blobs.append(group[at : at + _HASHES_IN_A_ROW].tobytes())
    columns = [pyarrow.array(indexes, pyarrow.int32()), pyarrow.array(blobs, pyarrow.binary())]
    return pyarrow.record_batch(columns, ["slice", "hashes"])


def build(
    df: DataFrame,
    column: str | Column,
    path: Path,
    *,
    kind: Literal["bloom", "static"] | None = None,
    fpr: float | None = None,
    key: str | None = None,
    capacity: int | None = None,
    seed: int | None = None,
    slices: int | None = None,
    memory: int = 256 << 20,
) -> Info:
    """Builds a filter with the same bytes as `bitsieve.build` gives for the column's keys.

    Each of `slices` tasks fills one range of pages within `memory` bytes. It is rounded up to a
    power of two, and is by default Spark's parallelism. If the job fails, the old file stays.
    """
    kind = kind or ("static" if key == "domain" else "bloom")
    if kind not in ("bloom", "static"):
        raise ValueError(f"Spark builds the kinds bloom and static, not {kind!r}")
    path = os.path.abspath(path)
    options = {
        "kind": kind,
        "fpr": fpr,
        "key": key,
        "capacity": capacity,
        "seed": seed,
        "memory": memory,
    }
    _core.Builder(path, options)  # So that a bad option or path fails at once.
    wanted = min(slices or df.sparkSession.sparkContext.defaultParallelism, _MOST_SLICES)
    count = 1 << (wanted - 1).bit_length()

    def hash_keys(batches: Iterable[pyarrow.RecordBatch]) -> Iterator[pyarrow.RecordBatch]:
        pending: list[bytes] = []
        size = 0
        for batch in batches:
            pending.append(_core.hash_keys(batch.column(0), options))
            size += len(pending[-1]) // 8
            if size >= _HASHES_AT_ONCE:
                yield _rows(pending, count)
                pending, size = [], 0
        yield _rows(pending, count)

    hashed = df.select(column).mapInArrow(hash_keys, "slice int, hashes binary")
    # Both passes read the files of this one shuffle.
    shuffled = hashed.rdd.map(lambda row: (row[0], bytes(row[1]))).partitionBy(count, int)

    with tempfile.TemporaryDirectory(
        prefix=".bitsieve-", dir=os.path.dirname(path), ignore_cleanup_errors=True
    ) as folder:
        os.chmod(folder, os.stat(os.path.dirname(path)).st_mode)  # Executors may be another user.

        def fill(
            whole: _Count | None, index: int, rows: Iterable[tuple[int, bytes]]
        ) -> list[tuple[_Count, str]]:
            # A name for each attempt: a late one must not replace a file that the driver reads.
            file = os.path.join(folder, f"{index}-{uuid.uuid4().hex}")
            own = {"threads": 1, "temp_dir": os.environ.get("SPARK_LOCAL_DIRS", "").split(",")[0]}
            part = _core.Slice(file, options | own, index, count)
            for _, hashes in rows:
                part.add(hashes)
            if whole and whole.keys:
                part.write(*whole)
            return [(_Count(part.distinct_keys(), part.least_hash()), file)]

        def each_slice(whole: _Count | None) -> tuple[list[_Count], list[str]]:
            results = shuffled.mapPartitionsWithIndex(functools.partial(fill, whole)).collect()
            return [each for each, _ in results], [file for _, file in results]

        counts, _ = each_slice(None)
        whole = _Count(sum(each.keys for each in counts), min(each.least_hash for each in counts))
        filled, files = each_slice(whole)
        if filled != counts:
            raise RuntimeError(
                "the column gave other keys when Spark computed it again; checkpoint it"
            )
        return make_info(_core.join_slices(path, options, whole.keys, files))


@functools.lru_cache(maxsize=16)
def _mapped(path: str, identity: str) -> _filter.Filter:
    return _filter.reopen(path, identity, False, False, {"threads": 1})


def contains(path: Path, column: str | Column) -> Column:
    """A boolean column: is each key in the file? It is null for a null, as SQL's tests are.

    Each worker maps the file once. All use the file that the path names now, or fail.
    """
    with _filter.Filter(path, False, False, {}) as opened:
        source = (opened.path, opened._identity())

    def look_up(keys: pyarrow.Array) -> pyarrow.Array:
        nulls = keys.is_null().to_numpy(zero_copy_only=False)
        return pyarrow.array(_mapped(*source).contains_many(keys), mask=nulls)

    def look_up_series(keys: pandas.Series, texts: pandas.Series) -> pandas.Series:
        exact = texts if keys.dtype.kind == "f" and texts.notna().any() else keys
        return pandas.Series(_mapped(*source).contains_many(exact), dtype="boolean").mask(
            keys.isna().to_numpy()
        )

    key = functions.col(column) if isinstance(column, str) else column
    answers: Column
    if hasattr(functions, "arrow_udf"):
        answers = functions.arrow_udf(look_up, "boolean")(key)
    else:
        # Before Spark 4.1 the keys pass through pandas, where a null makes floats of integers.
        wide = functions.when(functions.typeof(key) == "bigint", key.cast("string"))
        answers = pandas_udf(look_up_series, "boolean")(key, wide)  # type: ignore[call-overload]
    return answers
