"""The Python module beside other Python filters, on 1e7 keys at a rate of 1e-4."""

import os
import statistics
import time
from collections.abc import Callable
from typing import Any

import abloom
import numpy
import pyarrow
import pybloomfilter
import rbloom
import xxhash

import bitsieve
from harness import faster, row

HELD = 10_000_000
ASKED = 2_000_000
RATE = 1e-4


def pace(work: Callable[[], Any]) -> float:
    """Median nanoseconds a key. The work must find about half of the keys."""
    times = []
    for _ in range(6):
        start = time.perf_counter()
        found = work()
        times.append(time.perf_counter() - start)
        if not 0.49 < numpy.count_nonzero(found) / ASKED < 0.51:
            raise RuntimeError("wrong answers")
    return statistics.median(times[1:]) * 1e9 / ASKED


def stable_hash(key: str | int) -> int:
    """rbloom saves a filter only with a hash that is the same in every process."""
    return xxhash.xxh3_128_intdigest(str(key).encode()) - (1 << 127)


def peers(held: list[Any]) -> dict[str, Any]:
    filters = {
        "pybloomfiltermmap3": pybloomfilter.BloomFilter(HELD, RATE, "peer.bloom"),
        "rbloom": rbloom.Bloom(HELD, RATE, stable_hash),
        "abloom": abloom.BloomFilter(HELD, RATE, serializable=True),
    }
    for each in filters.values():
        each.update(held)
    return filters


def one_by_one(container: Any, keys: list[Any]) -> float:
    return pace(lambda: [key in container for key in keys])


def adds(what: str, rule: str, keys: list[Any]) -> None:
    """Of keys that are new, one by one."""

    def pace_of(container: Any) -> float:
        times = []
        for part in range(5):
            some, add = keys[part::5], container.add
            start = time.perf_counter()
            for key in some:
                add(key)
            times.append((time.perf_counter() - start) * 1e9 / len(some))
        return statistics.median(times)

    os.remove("python.bsf")
    bitsieve.create("python.bsf", key=rule, capacity=HELD, fpr=RATE)
    with bitsieve.open("python.bsf", writable=True) as f:
        ours = pace_of(f)
    for name, peer in peers([]).items():
        faster(f"one `add`, {what}, against {name}", ours, pace_of(peer), unit="ns")


def contest(what: str, rule: str, held: list[Any], asked: list[Any], array: Any) -> None:
    start = time.perf_counter()
    bitsieve.build("python.bsf", held, key=rule, fpr=RATE)
    row(f"build from a list of {what}", f"{(time.perf_counter() - start) * 1e9 / HELD:.3g} ns")
    ours = bitsieve.open("python.bsf")
    others = peers(held)
    best, name = min((one_by_one(each, asked), name) for name, each in others.items())
    faster(f"`key in f`, {what}, against {name}", one_by_one(ours, asked), best, unit="ns")
    peer = others[name]
    best = min(best, pace(lambda: list(map(peer.__contains__, asked))))
    faster(
        f"`contains_many`, list of {what}", pace(lambda: ours.contains_many(asked)), best, unit="ns"
    )
    faster(
        f"`contains_many`, array of {what}",
        pace(lambda: ours.contains_many(array)),
        best,
        unit="ns",
    )
    alone = bitsieve.open("python.bsf", threads=1)
    faster("the same on one thread", pace(lambda: alone.contains_many(array)), best, unit="ns")
    adds(what, rule, held)


def main() -> None:
    numbers = numpy.random.default_rng(1).integers(0, 2 * HELD, ASKED)
    asked = [f"user{number}@mail.example.io" for number in numbers]
    held = [f"user{number}@mail.example.io" for number in range(HELD)]
    contest("strings", "text", held, asked, pyarrow.array(asked))
    contest("integers", "int", list(range(HELD)), numbers.tolist(), numbers)


if __name__ == "__main__":
    main()
