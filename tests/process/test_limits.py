"""Many inputs, long records and small address spaces stay within the budget."""

import os
import random

import pytest

from harness import evict
from support import BUDGET, MOST_KIB, content, count, info, lines, peak_kib, run, shell, write


def test_a_merge_of_a_thousand_ranges_files():
    shell("seq 0 2 9999 | bitsieve build --kind ranges -o 0; seq 999 | xargs -n 1 cp 0")
    assert peak_kib(f"merge {BUDGET} -o all $(seq 0 999)") < MOST_KIB
    assert content("all") == content("0")


def test_the_most_exceptions():
    shell("seq 1000000 2399999 > except; seq 5000000 > keys")
    assert peak_kib(f"build {BUDGET} -o f --except except keys") < MOST_KIB
    assert peak_kib(f"query {BUDGET} -c f keys") < MOST_KIB
    assert content("out") == b"3600000\n"
    for words in ("verify f", "merge -o g f f f", "merge --op intersect -o g f f"):
        assert peak_kib(f"{words} {BUDGET}") < MOST_KIB, words
    assert info("g")["exceptions"] == 1_400_000


def test_the_widest_bitmap():
    run(f"create f --range 0..{2**40 - 1}")
    run("build -o small --kind ranges", [7])
    assert peak_kib(f"add {BUDGET} f", f"seq 7 {2**38} {2**40 - 1}") < MOST_KIB
    for words in ("inspect f", "verify f", "compare f f", "compare f small", "list f"):
        assert peak_kib(f"{words} {BUDGET}") < MOST_KIB, words
    assert content("out").decode() == lines(range(7, 2**40, 2**38))


LONG = 30_000_000


@pytest.mark.parametrize(
    ("letter", "options"),
    [("a", ""), ("A", "--key fold"), ("A", "--key hex"), ("e\u0301", ""), ("a", "--column key")],
)
def test_long_records_take_twice_the_longest(letter, options):
    quote = '"' if "column" in options else ""
    long = letter * (LONG // len(letter.encode()))
    records = [f"{quote}{key}{quote}" for n in range(4) for key in (f"{n}{long}", f"{n}")]
    write("in", ["key"] * bool(quote) + records)
    most = MOST_KIB + 2 * LONG // 1024
    reading = options if quote else ""
    assert peak_kib(f"build {BUDGET} -o f {options} in") < most
    assert info("f")["keys"] == 8
    assert peak_kib(f"add {BUDGET} {reading} f in") < most
    run("create large --capacity 40M " + ("" if quote else options))
    for words in (
        f"dedup seen {options}",
        f"dedup large {reading}",
        f"query f {reading}",
        f"query large {reading}",
    ):
        assert peak_kib(f"{words} {BUDGET}", "cat in") < most, words
        shell("cmp in out")
    assert peak_kib(f"top -n 1 {BUDGET} --temp-dir . {options} in") < most
    assert content("out") == b"1\t0\n"


def test_a_file_larger_than_the_address_space(numbers):
    limited = "ulimit -v 400000; bitsieve"
    shell(f"{limited} build -o f --capacity 200M {numbers}")
    assert os.stat("f").st_size > 400_000 << 10
    assert shell(f"{limited} inspect f") == run("inspect f")
    assert "ok" in shell(f"{limited} verify f")
    assert "ulimit -v" in shell(f"{limited} query f -e 1 2>&1 || test $? = 2")


@pytest.mark.parametrize(
    "shape",
    [
        "--capacity 20M --fpr 1e-9",
        "--capacity 10K --fpr 1e-9",
        "--kind classic --capacity 20M",
        "--kind counting --capacity 5M",
        "--range 0..499999999",
        "--kind tally --range 0..499999999",
    ],
)
def test_dedup_beyond_the_budget(shape):
    rng = random.Random(1)
    most = 5_000_000 if "10K" in shape else 600_000
    keys = [rng.randrange(400_000) * 1000 for _ in range(600_000)]
    write("first", keys[:200_000])
    write("keys", keys)
    run(f"create f {shape}")
    shell(f"seq 400000000 {400_000_000 + most} | bitsieve dedup {BUDGET} f > /dev/null")
    assert os.stat("f").st_size > 32 << 20
    assert peak_kib(f"dedup {BUDGET} f first") < MOST_KIB
    printed = content("out")
    assert peak_kib(f"dedup {BUDGET} f", "cat keys") < MOST_KIB
    assert (printed + content("out")).decode() == lines(dict.fromkeys(keys))
    assert count("f", keys) == len(keys)
    assert info("f")["keys"] == most + 1 + len(set(keys))


def test_dedup_under_a_real_cap_reads_its_file_in_order(memory_cap, numbers):
    shell(f"seq 3000000 | bitsieve build -o f --capacity 50M --fpr 1e-9; {evict('f')}")
    counters = shell(f"timeout 100 {memory_cap} bitsieve dedup f {numbers} > out; cat /proc/$$/io")
    shell("seq 3000001 6000000 | cmp - out")
    read = int(dict(line.split() for line in counters.splitlines())["read_bytes:"])
    assert read < 6 * os.stat("f").st_size
