"""An add that has returned is seen by every reader, or someone gets an error."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support import Running, content, count, info, run, shell, wait_until

KINDS = ["bloom", "classic", "counting", "bitmap", "tally", "ranges"]


def build(name, kind):
    room = "--capacity 999" if kind in KINDS[:3] else ""
    run(f"build -o {name} --key int --kind {kind} {room}", [0])


def test_a_query_sees_each_add_to_a_ranges_file_at_once():
    run("build -o f --key ip", ["10.0.0.1"])
    with Running("query --answers f") as query:
        for n in range(100):
            assert query.ask(f"10.1.0.{n}\n") == "0\n"
            run("add f", [f"10.1.0.{n}"])
            assert query.ask(f"10.1.0.{n}\n") == "1\n"


@pytest.mark.parametrize("kind", KINDS)
def test_a_query_moves_to_the_copy_that_an_overlay_makes(kind, overlay):
    build("lower/f", kind)
    with Running(f"query --answers {overlay()}/f") as query:
        for key in (5, 6):
            assert query.ask(f"{key}\n") == "0\n"
            run("add merged/f", [key])
            assert query.ask(f"{key}\n") == "1\n"


@pytest.mark.parametrize("words", ["add f", "dedup f"])
@pytest.mark.parametrize("change", ["mv g f", "rm f", "ln f kept; mv g f", "cp g f"])
def test_a_writer_whose_file_was_replaced_says_so(words, change):
    run("build -o f --capacity 999", ["old"])
    run("build -o g --capacity 999", ["other"])
    other = content("g")
    with Running(words) as writer:
        writer.send("new\n")
        wait_until(lambda: count("f", ["new"]))
        shell(change)
        status, message = writer.finish()
    assert status == (3 if "cp" in change else 2)
    assert re.search("replaced|overwritten", message)
    assert change == "rm f" or content("f") == other


def test_a_writer_may_have_its_file_renamed():
    run("create f")
    with Running("add f") as writer:
        wait_until(lambda: info("f")["state"] == "writing")
        os.rename("f", "g")
        writer.send("new\n")
        assert writer.finish() == (0, "")
    assert count("g", ["new"]) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("--key int", "--key int --seed 5"),
        ("--key int", "--key text"),
        (
            "--kind classic --bits-per-key 9 --probes 3",
            "--kind classic --bits-per-key 10 --probes 3",
        ),
        ("--range 0..32767", "--range=-32768..-1"),
    ],
)
def test_a_copy_over_a_file_in_use_gives_its_answers_or_exit_3(old, new):
    key = -5 if "range" in new else 5
    run(f"build -o f {old}", [7])
    run(f"build -o g {new}", [key])
    assert len(content("f")) == len(content("g"))
    with Running("query --answers f") as query:
        assert query.ask("7\n") == "1\n"
        shell("cp g f")
        answer = query.ask(f"{key}\n")
        assert (answer, query.finish()[0]) in (("1\n", 0), ("", 3))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_dedup_ends_when_told_to_while_it_waits(ending):
    shell("seq 900000 > keys; bitsieve create f --key bytes")
    with Running("dedup f keys") as blocked:
        # It has the turn, and no one reads what it prints.
        assert blocked.process.stdout.read(1)
        with Running("dedup f") as waiting:
            waiting.send("new\n")
            locks = rf"OFDLCK +ADVISORY +WRITE.*:{os.stat('f').st_ino} \d{{4,}} "
            wait_until(lambda: len(re.findall(locks, Path("/proc/locks").read_text())) == 2)
            with pytest.raises(subprocess.TimeoutExpired):
                waiting.process.wait(0.1)
            for dedup in (waiting, blocked):
                dedup.process.send_signal(ending)
                assert dedup.process.wait(10) == -ending
    assert info("f")["state"] == "sealed"
