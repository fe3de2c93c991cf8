"""Python inside a service: a swap under lookups, and batches that are not of the plainest form."""

import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy
import pandas
import polars
import pyarrow

import bitsieve
from bench_python import ASKED, HELD, RATE, pace
from harness import within


def timed(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return 1e3 * (time.perf_counter() - start)


def swaps() -> None:
    """With the files of `bench_swap`."""

    def longest_lookup(number: int) -> float:
        os.link(f"swap{number}.bsf", "next.bsf")
        os.rename("next.bsf", "live.bsf")
        longest, after, before = 0.0, 0, time.perf_counter()
        for key in range(2, 10**9):
            _ = key in live
            after += after != 0 or number in live
            now = time.perf_counter()
            longest, before = max(longest, now - before), now
            if after == 1_000_000:
                break
        return 1e3 * longest

    with bitsieve.open("live.bsf", follow=True) as live:
        longest = statistics.median(longest_lookup(turn % 2) for turn in range(8))
    verifying = statistics.median(timed(lambda: bitsieve.verify("live.bsf")) for _ in range(5))
    within("the longest lookup in Python, against verifying", longest, verifying, unit="ms")


def batches() -> None:
    rng = numpy.random.default_rng(1)
    numbers = rng.integers(0, 2 * HELD, ASKED)
    nulls = rng.random(ASKED) < 0.01
    strings = [f"user{number}@mail.example.io" for number in numbers]
    bitsieve.build("n.bsf", numpy.arange(HELD), key="int", fpr=RATE)
    bitsieve.build("t.bsf", numpy.arange(HELD), fpr=RATE)
    bitsieve.build("s.bsf", (f"user{n}@mail.example.io" for n in range(HELD)), fpr=RATE)

    def taken(name: str, keys: Any) -> float:
        with bitsieve.open(name) as f:
            return pace(lambda: f.contains_many(keys))

    for work, name, keys in (
        ("Arrow integers with nulls", "n.bsf", pyarrow.array(numbers, mask=nulls)),
        ("pandas Int64 with nulls", "n.bsf", pandas.Series(numbers, dtype="Int64").mask(nulls)),
        ("floats with NaN", "n.bsf", numpy.where(nulls, numpy.nan, numbers)),
        ("integers under text", "t.bsf", numbers),
    ):
        within(f"{work}, against NumPy", taken(name, keys), taken("n.bsf", numbers), unit="ns")
    plain = pyarrow.array(strings)
    for work, keys in (
        ("Arrow strings with nulls", pyarrow.array(strings, mask=nulls)),
        ("polars strings", polars.Series(strings)),
    ):
        within(f"{work}, against Arrow", taken("s.bsf", keys), taken("s.bsf", plain), unit="ns")


if __name__ == "__main__":
    swaps()
    batches()
