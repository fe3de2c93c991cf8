"""No acknowledged key is lost to a kill or a power cut, and neither looks like damage."""

import os
import random
import subprocess
import time
from pathlib import Path

import pytest

from support import BUILD, COMMAND, attempt, content, count, info, preloading, run, shell, write

WRITER = BUILD / "tests/acked_writer"


def test_a_hundred_rounds_of_kills_among_three_writers():
    rng = random.Random(1)
    grew = acknowledged = 0
    for number in range(100):
        if number % 5 == 0:
            run(
                "build -o f --key int" + (" --kind bitmap" if number % 20 == 15 else ""),
                range(1400),
            )
            write("acked", range(1400))
        starts = [(3 * (number % 5) + i + 1) * 2_000_000 for i in range(3)]
        segments = len(info("f")["segments"])
        writers = [
            subprocess.Popen(
                [WRITER, "f", str(start), str(rng.choice([3000, 1_000_000]))],
                stdout=subprocess.PIPE,
            )
            for start in starts
        ]
        watchers = [
            subprocess.Popen(
                [COMMAND, *words.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
            for words in ("verify f f f f", "query -v f acked")
        ]
        for writer in rng.sample(writers, 3):
            time.sleep(rng.random() * 0.02)
            writer.kill()
        for watcher, status in zip(watchers, (0, 1), strict=True):
            message = watcher.communicate()[1]
            assert watcher.returncode == status, message
        for start, writer in zip(starts, writers, strict=True):
            acks = writer.communicate()[0].split()
            assert writer.returncode in (0, -9)
            if acks:
                shell(f"seq {start} {int(acks[-1]) - 1} >> acked")
                acknowledged += int(acks[-1]) - start
        assert attempt("query -v f acked") == (1, "", "")
        assert "ok" in run("verify f")
        grew += len(info("f")["segments"]) > segments
    assert grew >= 10
    assert acknowledged > 100_000


def spy_on(*command):
    """The lines that the command prints, among those of the calls that it makes."""
    os.mkdir("spy")
    spying = preloading("sync_spy", SPY_DIR="spy")
    done = subprocess.run(command, env=spying, capture_output=True, text=True, check=True)
    return [line.split() for line in done.stdout.splitlines()]


def cuts(rng, durable, written):
    """What a disk may hold when each sector is as it was at the last sync, or as it is now."""
    for share in (0.05, 0.5, 0.5, 0.95):
        size = rng.choice([len(durable), len(written)])
        unit = rng.choice([512, 4096])
        old, new = durable.ljust(size, b"\0"), written.ljust(size, b"\0")
        yield b"".join(
            (new if rng.random() < share else old)[at : at + unit] for at in range(0, size, unit)
        )


def each_power_cut(events, durable):
    """Puts each in the file `cut`, and yields the last acknowledgement before it."""
    rng = random.Random(1)
    acknowledged = 0
    for call, *name in events:
        if not call.startswith("@"):
            acknowledged = int(call)
            continue
        written = content(name[0])
        for image in cuts(rng, durable, written):
            Path("cut").unlink(missing_ok=True)
            write("cut", image)
            yield acknowledged
        start, end = map(int, name[1:]) if call == "@msync" else (0, None)
        durable = durable[:start] + written[start:end] + (durable[end:] if end else b"")


@pytest.mark.parametrize(
    "shape",
    ["--fpr 0.01", "--kind bitmap", "--kind tally", "--kind counting --capacity 170K --fpr 0.01"],
)
def test_power_cuts_during_adds(shape):
    run(f"build -o f --key int {shape}", range(3000))
    durable = content("f")
    tried = 0
    for acknowledged in each_power_cut(spy_on(WRITER, "f", "3000", "157000", "sync"), durable):
        shell(f"""seq 0 {max(acknowledged, 3000) - 1} > acked
            for pass in before after; do
              bitsieve verify cut
              test $(bitsieve query -c cut acked) = $(wc -l < acked)
              bitsieve add cut < /dev/null
            done""")
        assert info("cut")["state"] == "sealed"
        tried += 1
    assert tried >= 40


def test_power_cuts_during_a_remove():
    run("build -o f --kind counting", range(4000))
    write("gone", range(2000))
    durable = content("f")
    events = spy_on(COMMAND, "remove", "f", "gone")
    assert ["@msync"] in [event[:1] for event in events]
    for _ in each_power_cut(events, durable):
        assert "ok" in run("verify cut")
        assert count("cut", range(2000, 4000)) == 2000


def test_a_new_file_is_whole_on_disk_before_it_gets_its_name():
    run("build -o f", ["old"])
    write("keys", range(9000))
    events = spy_on(COMMAND, "build", "-o", "f", "keys")
    assert [event[0] for event in events] == ["@fdatasync", "@rename", "@fsync"]
    assert content(events[0][1]) == content("f")
