"""Many processes on one file."""

import fcntl
import os
import re
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import (
    BUILD,
    PAGE,
    Running,
    content,
    count,
    fails,
    info,
    overwrite,
    run,
    shell,
    wait_until,
)


def test_sixteen_readers_share_one_copy():
    shell("seq 3000000 | bitsieve build -o f; chmod 444 f; seq 100000 > keys")
    with ExitStack() as stack:
        readers = [stack.enter_context(Running("query -v f keys -")) for _ in range(16)]
        assert [reader.ask("absent\n") for reader in readers] == ["absent\n"] * 16
        kib = {"Rss": 0, "Pss": 0}
        for reader in readers:
            regions = re.split(
                r"\n(?=[0-9a-f]+-)", Path(f"/proc/{reader.process.pid}/smaps").read_text()
            )
            for region in (each for each in regions if f"{os.getcwd()}/f\n" in each):
                for name in kib:
                    kib[name] += int(re.search(rf"^{name}: +(\d+)", region, re.MULTILINE)[1])
    size = os.stat("f").st_size / 1024
    assert kib["Rss"] > 15 * size
    assert kib["Pss"] < 1.05 * size


def test_overlapping_writers_lose_nothing():
    run("create f")
    shell('seq 4 | xargs -P 4 -I{} sh -c "seq {} 4 1600000 | bitsieve add f"')
    assert shell("seq 1600000 | bitsieve query -c f") == "1600000\n"
    assert "sealed" in run("verify f")
    assert info("f")["fpr_now"] <= 1e-4


def test_racing_dedups_print_each_key_once():
    shell("seq 700000 > keys")
    shell('seq 3 | xargs -P 3 -I{} sh -c "bitsieve dedup f --fpr 1e-12 keys > out{}"')
    shell("sort -n out? | cmp - keys")


def test_a_dedup_killed_while_printing_drops_nothing():
    shell("seq 300000 > keys")
    with Running("dedup f keys") as dedup:
        printed = b""
        while len(printed) < 600_000:
            printed += dedup.process.stdout.read(65536)
        dedup.process.kill()
        printed += dedup.process.stdout.read()
    whole_lines = printed.decode().split("\n")[:-1]
    assert len(whole_lines) < 300_000
    assert len(set(whole_lines) | set(run("dedup f keys").split())) == 300_000


def test_the_states_are_told_apart():
    run("build -o f", ["old"])
    with Running("add f") as writer, Running("query --answers f") as reader:
        writer.send("new\n")
        wait_until(lambda: reader.ask("new\n") == "1\n")
        assert info("f")["state"] == "writing"
        assert "being written; 1 changed" in run("verify f")
        shell("echo x | bitsieve build -o g")
        for words in ("build -o f", "merge -o f g", "install g f"):
            assert "live writers" in fails(words, "x\n")
    assert info("f")["state"] == "unclean"
    assert "unclean" in run("verify f")
    assert count("f", ["old", "new"]) == 2
    shell("cp f damaged")
    overwrite("damaged", 2 * PAGE, bytes(PAGE))
    for words in ("verify", "query", "add"):
        assert "damaged" in fails(f"{words} damaged", "old\n", status=3)
    run("add f")
    assert (info("f")["state"], info("f")["keys"]) == ("sealed", 2)


def test_a_writer_that_comes_during_a_build_stops_the_swap():
    run("create f")
    with Running("build -o f") as build:
        build.send("built\n")
        wait_until(lambda: "deleted" in shell(f"ls -l /proc/{build.process.pid}/fd || :"))
        with Running("add f") as writer:
            wait_until(lambda: info("f")["state"] == "writing")
            status, message = build.finish()
            assert (status, "live writers" in message) == (2, True)
            assert writer.finish() == (0, "")


def test_a_merge_into_its_own_input_notices_a_change():
    shell("echo a | bitsieve build -o f; cp f changed; echo b | bitsieve add changed")
    with open("f", "r+b") as gate:
        fcntl.lockf(gate, fcntl.LOCK_EX, 1, 0)
        with Running("merge -o f f") as merge:
            wait_until(
                lambda: re.search(
                    rf"-> OFDLCK.*:{os.stat('f').st_ino} ", Path("/proc/locks").read_text()
                )
            )
            gate.write(content("changed"))
            gate.close()
            assert "changed while" in merge.finish()[1]
    assert count("f", "a\nb\n") == 2


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_writer_seals_its_file(ending):
    run("create f --kind counting --capacity 100")
    with Running("add --stream f") as writer:
        writer.send("a\nhalf a li")
        wait_until(lambda: count("f", "a\n"))
        writer.process.send_signal(ending)
        assert writer.process.wait(60) == -ending
    assert (info("f")["state"], info("f")["keys"]) == ("sealed", 1)
    run("remove f", "a\n")


@pytest.mark.parametrize("shape", ["--kind counting --capacity 3M", "--kind tally"])
def test_a_death_among_living_writers_counts_only_within_a_change(shape):
    run(f"create f {shape}")
    with Running("add --stream f") as survivor:
        with Running("add --stream f") as victim:
            survivor.send("1\n")
            victim.send("2\n")
            wait_until(lambda: count("f", "1\n2\n") == 2)
        assert not info("f")["interrupted"]
        assert subprocess.run([BUILD / "tests/dying_writer", "f"]).returncode == -9
        assert info("f")["interrupted"]
        assert survivor.finish() == (0, "")
    assert info("f")["state"] == "sealed"
    assert "half way" in run("verify f")
    assert ("half way" if "counting" in shape else "cannot remove") in fails("remove f", "1\n")


def test_a_query_follows_swaps_but_not_to_a_damaged_file():
    run("build -o f", ["one"])
    with Running("query --answers f") as query:
        assert query.ask("two\n") == "0\n"
        run("build -o f", ["two"])
        wait_until(lambda: query.ask("two\n") == "1\n")
        run("build -o g", ["three"])
        overwrite("g", 2 * PAGE, b"\xff")
        shell("mv g f; sleep 0.1")
        assert query.ask("two\n") == "1\n"
        status, message = query.finish()
    assert status == 0
    assert re.fullmatch(r"bitsieve: .*damaged.*still answering from the old file\n", message)


def test_truncation_under_a_reader_is_exit_3():
    run("build -o f", range(50_000))
    with Running("query f") as query:
        assert query.ask("1\n") == "1\n"
        subprocess.run(["truncate", "-s", "4096", "f"], check=True)
        query.send("2\n")
        status, message = query.finish()
    assert (status, "truncated" in message) == (3, True)


@pytest.mark.parametrize(
    "change",
    ["echo 1500000000 | bitsieve add f", "echo 1500000000 | bitsieve build --kind ranges -o f"],
)
def test_a_round_of_lookups_sees_what_changed_while_it_gathered(change):
    run("create f --kind bitmap --range 0..999999999")
    feed = f"seq 400000; sleep 0.1; {change}; sleep 0.02; echo 1500000000"
    assert shell(f"({feed}) | bitsieve query --memory 32M f") == "1500000000\n"


def test_a_large_file_can_be_swapped_for_an_empty_one():
    shell("bitsieve create f --range 0..999999999; bitsieve create empty --kind ranges")
    assert (
        shell("(sleep 0.1; bitsieve install empty f; echo 5) | bitsieve query -v --memory 32M f")
        == "5\n"
    )
