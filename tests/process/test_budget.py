"""Files and inputs beyond the memory budget, and disks that fill up."""

import os
import pty
import re
import signal
import subprocess

import pytest

from harness import evict
from support import (
    BUDGET,
    COMMAND,
    MOST_KIB,
    Running,
    content,
    count,
    fails,
    info,
    peak_kib,
    run,
    shell,
)


@pytest.mark.parametrize(
    "shape",
    [
        "",
        "--capacity 60M",
        "--kind static --fpr 1e-9",
        "--kind classic --fpr 0.01",
        "--kind counting",
        "--kind tally",
        "--kind ranges",
    ],
)
def test_any_budget_gives_the_same_bytes(shape, numbers):
    spread = f"sed 's/$/07/' {numbers}"
    shell(f"{spread} > keys; bitsieve build -o ample {shape} keys")
    assert peak_kib(f"build -o tight {shape} {BUDGET} --threads 8", "cat keys") < MOST_KIB
    shell("cmp ample tight")
    for words in (
        "verify tight",
        "inspect tight",
        *(
            ["merge -o m tight ample"]
            if "static" in shape
            else ["compare tight ample", "merge -o m --op intersect tight ample"]
        ),
    ):
        assert peak_kib(f"{words} {BUDGET}") < MOST_KIB, words
    assert peak_kib(f"query {BUDGET} tight", "cat keys") < MOST_KIB
    shell("cmp out keys")


@pytest.mark.parametrize("kind", ["bloom", "static", "bitmap", "tally"])
@pytest.mark.parametrize(
    "keys", ["(yes 7 || :) | head -n 9000000", "for i in {1..90}; do seq 100000; done"]
)
def test_keys_that_are_all_equal_or_in_one_range(kind, keys):
    shape = "--capacity 30M" if kind in ("bloom", "static") else "--range 0..4000000000"
    assert peak_kib(f"build -o f --kind {kind} {shape} {BUDGET}", keys) < MOST_KIB
    assert info("f")["keys"] == (1 if "yes" in keys else 100_000)
    assert peak_kib(f"query -c {BUDGET} f", keys) < MOST_KIB
    assert content("out") == b"9000000\n"


def test_top_add_and_list_keep_to_the_budget(numbers):
    assert (
        peak_kib(
            f"top -n 2 {BUDGET} --temp-dir .", f"sed 's/.*/&-padded-to-be-long\\nheavy/' {numbers}"
        )
        < MOST_KIB
    )
    assert content("out") == b"6000000\theavy\n1\t1-padded-to-be-long\n"
    run("create f --capacity 40M")
    assert peak_kib(f"add {BUDGET} f {numbers}") < MOST_KIB
    assert run(f"query -c f {numbers}") == "6000000\n"
    run("build -o g --kind bitmap", "0..999999999\n")
    shell(f"/usr/bin/time -o peak -f %M bitsieve list {BUDGET} g | head -n 30000000 > /dev/null")
    assert int(content("peak")) < MOST_KIB


def test_the_default_budget_follows_the_cgroup(memory_cap, numbers):
    thrice = f"sed 's/.*/&a\\n&b\\n&c/' {numbers}"
    shell(f"{thrice} | {memory_cap} bitsieve build -o f --capacity 100M; {evict('f')}")
    assert shell(f"{thrice} | {memory_cap} bitsieve query f | cksum") == shell(f"{thrice} | cksum")


def test_a_few_keys_read_a_few_pages(numbers):
    run(f"build -o f --capacity 50M {numbers}")

    def read_once(words):
        counters = shell(f"{evict('f')}; bitsieve {words} > out; cat /proc/$$/io")
        return int(re.search(r"^read_bytes: (\d+)", counters, re.MULTILINE)[1])

    # The count includes whatever part of a program the kernel has dropped from its cache.
    def bytes_read(words):
        return min(read_once(words) for _ in range(4))

    if not bytes_read("verify f"):
        pytest.skip("this filesystem does not read from a disk")
    assert bytes_read("query f -e 1 -e 2 -e 3") <= 8 * 4096
    assert bytes_read("inspect f") < os.stat("f").st_size / 100


@pytest.mark.parametrize(
    "words",
    [
        "build -o disk/f --memory 32M {0}",  # While spilling.
        "build -o disk/f --capacity 10G",  # Before reading.
        "build -o disk/f --temp-dir . {0}",  # Before writing.
        "build -o disk/f --kind bitmap --key int spread",  # While writing.
        "merge -o disk/f big big",
        "install big disk/f",
        "top --memory 32M --temp-dir disk {0}",
    ],
)
def test_a_full_disk_leaves_the_old_file_and_no_litter(words, small_disk, numbers):
    small_disk(4 << 20)
    run("build -o disk/f", ["old"])
    old = content("disk/f")
    shell(f"seq 0 30000 90000000 > spread; bitsieve build -o big {numbers}")
    assert "o space" in fails(words.format(numbers))
    assert content("disk/f") == old
    assert os.listdir("disk") == ["f"]


@pytest.mark.parametrize(
    "shape", ["", "--capacity 9M", "--kind bitmap", "--kind counting --capacity 6M"]
)
def test_a_full_disk_during_an_add_leaves_the_file_usable(shape, small_disk, numbers):
    small_disk(400 << 10)
    run(f"build -o disk/f {shape}", [1, 2])
    assert "o space" in fails(f"add disk/f {numbers} --temp-dir .")
    assert "sealed" in run("verify disk/f")
    assert count("disk/f", [1, 2]) == 2
    held = count("disk/f", range(3, 300_000))
    assert held == 0 if "counting" in shape else held <= info("disk/f")["keys"] + 100
    small_disk(200 << 20)
    run(f"add disk/f {numbers}")
    assert run(f"query -c disk/f {numbers}") == "6000000\n"
    assert not info("disk/f")["interrupted"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_build_leaves_the_old_file_or_the_new(ending, numbers):
    run("build -o f", ["old"])
    killed = 0
    for step in range(12):
        with Running(f"build -o f {BUDGET} {numbers}") as build:
            try:
                build.process.wait(0.003 * 1.6**step)
            except subprocess.TimeoutExpired:
                build.process.send_signal(ending)
            killed += build.finish()[0] == -ending
        assert os.listdir() == ["f"]
        assert "ok" in run("verify f")
        assert count("f", ["old", 6_000_000]) == 1
    assert killed


def test_progress_shows_only_on_a_terminal():
    slow = "(seq 99999; sleep 0.7; seq 99999; sleep 0.2; seq 9)"
    assert shell(f"{slow} | bitsieve build -o f 2>&1") == ""
    ours, theirs = pty.openpty()
    subprocess.run(f"{slow} | {COMMAND} build -o f", shell=True, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert re.search(r"\rreading .*B/s.*\r\x1b\[Kbitsieve: f: bloom, 99,999 keys", shown, re.DOTALL)
