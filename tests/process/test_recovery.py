"""What a dead writer or a failed call leaves behind, and what is made of it."""

import errno
import itertools
import json
import random
import shutil
import struct

import pytest

from support import (
    BUDGET,
    MOST_KIB,
    PAGE,
    Running,
    attempt,
    content,
    count,
    fails,
    info,
    overwrite,
    peak_kib,
    run,
    shell,
    wait_until,
    write,
)

SHAPES = [
    "--capacity 1M",
    "--kind classic --capacity 1M",
    "--kind counting --capacity 200K",
    "--kind bitmap --range 0..3999999",
    "--kind tally --range 0..3999999",
]
COUNTS = ["--kind counting --capacity 3M", "--kind tally --range 0..399999999"]
KEYS = range(0, 4_000_000, 200)


def pages_of(name):
    """The offset of each page of the first segment, and whether it is marked open."""
    pages = info(name)["segments"][0]["pages"]
    start = PAGE + -(-8 * pages // PAGE) * PAGE
    entries = struct.unpack_from(f"<{pages}Q", content(name), PAGE)
    return [(start + n * PAGE, entry >> 17 & 1) for n, entry in enumerate(entries)]


def kill_a_writer(name, keys):
    with Running(f"add --stream {name}" if keys else f"add {name}") as writer:
        writer.send(keys)
        wait_until(lambda: info(name)["state"] == "writing" and count(name, keys) == len(keys))


@pytest.mark.parametrize("added", [[], [1, 3_000_001]], ids=["idle", "after a change"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_page_that_no_writer_touched_is_checked_after_a_death(shape, added):
    run(f"build -o f {shape}", KEYS)
    kill_a_writer("f", added)
    untouched = next(offset for offset, is_open in pages_of("f") if not is_open)
    overwrite("f", untouched, random.Random(1).randbytes(PAGE))
    for words in ("verify f", "query f", "add f /dev/null", "merge -o g f", "verify f"):
        assert "damaged" in fails(words, KEYS, status=3)


def test_an_idle_writers_file_is_checked_on_another_machine_too():
    run("build -o f --capacity 1M", KEYS)
    kill_a_writer("f", [])
    shutil.copy("f", "copy")
    overwrite("copy", 9 * PAGE, random.Random(1).randbytes(PAGE))
    assert "damaged" in fails("verify copy", status=3)


@pytest.mark.parametrize("added", [[], [1]], ids=["idle", "after a change"])
def test_a_file_says_for_good_that_recovery_sealed_pages_unchecked(added):
    run("build -o f --capacity 1M", KEYS)
    kill_a_writer("f", added)
    for words in ("add f /dev/null", "add f", "merge -o f f"):
        run(words, [5])
        assert info("f")["sealed_unchecked"] == bool(added)
        assert json.loads(run("verify --json f"))["sealed_unchecked"] == bool(added)
        for command in ("inspect", "verify"):
            assert ("without a check" in run(f"{command} f")) == bool(added)


@pytest.mark.parametrize("added", [[], [7]], ids=["idle", "after a change"])
def test_a_death_between_changes_leaves_the_counts_good(added):
    run("build -o f --kind counting --capacity 100", [1, 2])
    kill_a_writer("f", added)
    assert not info("f")["interrupted"]
    run("remove f", [1])
    assert run("query f", [1, 2, *added]) == "".join(f"{key}\n" for key in [2, *added])


@pytest.mark.parametrize("kind", ["bloom", "classic", "counting"])
def test_room_that_a_dead_writer_reserved_is_given_back(kind):
    run(f"create f --kind {kind} --capacity 2000")
    assert attempt("add f", range(2000), fail="madvise 1 kill")[0] == -9
    run("add f /dev/null")
    assert (info("f")["keys"], info("f")["interrupted"]) == (0, False)
    run("add f", range(2000))
    assert (count("f", range(2000)), len(info("f")["segments"])) == (2000, 1)


@pytest.mark.parametrize("shape", COUNTS)
@pytest.mark.parametrize("bad", ["echo oops", "printf '\\37\\213\\10' > cut.gz"])
def test_counts_change_whole_or_not_at_all(shape, bad):
    run(f"create f --key int {shape}")
    empty = content("f")
    write("cut.gz", "")
    feed = f"(echo 5; sleep 0.3; {bad})"
    assert shell(f"{feed} | bitsieve add f - cut.gz 2> /dev/null || echo $?") == "2\n"
    assert content("f") == empty


def test_a_long_change_of_counts_is_whole_too():
    run("create f --kind tally --range 0..9999999")
    ranges = "(yes 1..2 || :) | head -n 1000000"
    assert shell(f"({ranges}; echo x) | bitsieve add {BUDGET} f 2> /dev/null || echo $?") == "2\n"
    assert info("f")["keys"] == 0
    assert peak_kib(f"add {BUDGET} f", f"({ranges}; {ranges})") < MOST_KIB
    assert run("list --times many f") == "1\n2\n"


@pytest.mark.parametrize("shape", COUNTS)
def test_a_full_disk_in_a_small_change_of_counts_changes_nothing(shape):
    run(f"create f --key int {shape}")
    keys = [1, 200_000_000, *(["300000000..300000001"] if "tally" in shape else [7])]
    for call in (1, 2, 3):
        assert "f: cannot write" in fails("add f", keys, fail=f"madvise {call} {errno.EFAULT}")
        assert (info("f")["bits_set"], info("f")["keys"], info("f")["interrupted"]) == (0, 0, False)


@pytest.mark.parametrize("outcome", [errno.EIO, "kill"])
@pytest.mark.parametrize("shape", COUNTS)
def test_a_change_of_counts_that_stops_half_way_is_recorded(shape, outcome):
    shell("seq 0 130 389999999 > keys")
    run(f"create empty --key int {shape}")
    seen = set()
    # Nearly all reads are of the input and the spill, and the last ones come while cells change.
    for call in (int(1.25**n) for n in itertools.count(16)):
        shell("cp empty f")
        if attempt(f"add {BUDGET} --threads 1 f keys", fail=f"pread {call} {outcome}")[0] == 0:
            break
        run("add f /dev/null")
        seen.add((info("f")["bits_set"] != 0, info("f")["interrupted"]))
        if "counting" in shape and info("f")["interrupted"]:
            assert "build it again" in fails("remove --skip-bad f", range(0, 1300, 130))
    assert {(False, False), (True, True)} <= seen
    assert (True, False) not in seen


@pytest.mark.parametrize(
    "words", ["build -o f", "add f", "dedup f", "merge -o f g", "install g f", "remove f"]
)
def test_a_failed_sync_is_an_error_and_loses_no_old_key(words):
    run("build -o g --kind counting --capacity 99", ["old", "new"])
    failures = 0
    for name in ("fdatasync", "msync"):
        for call in itertools.count(1):
            shell("cp g f")
            given = ["old", "other"] if "remove" not in words else ["new"]
            words = words.replace("build -o f", "build --kind counting -o f")
            status, _, message = attempt(words, given, fail=f"{name} {call} {errno.EIO}")
            assert "ok" in run("verify f")
            assert count("f", ["old"]) == 1
            if status == 0:
                break
            assert (status, "Input/output error" in message) == (2, True)
            failures += 1
    assert failures


@pytest.mark.parametrize("number", [errno.EDQUOT, errno.ESTALE, errno.EIO])
def test_a_failed_writeback_is_an_error(number, numbers):
    assert "cannot write" in fails(f"build -o f {numbers}", fail=f"sync_file_range 1 {number}")
    assert attempt(f"build -o f {numbers}", fail=f"sync_file_range 1 {errno.ENOSYS}")[0] == 0


def test_a_spill_that_the_disk_lost_is_an_error(numbers):
    assert "temporary file" in fails(f"build -o f {BUDGET} {numbers}", fail="pwrite 9 0")


def test_only_a_full_disk_is_called_one():
    run("create f")
    assert "space" not in fails("add f", [1], fail=f"madvise 1 {errno.EFAULT}")
