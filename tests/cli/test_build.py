"""build, create and plan."""

import json
import os
import random
from pathlib import Path

import pytest

from support import PAGE, content, count, fails, info, run, shell, write


@pytest.mark.parametrize("kind", ["bloom", "classic", "counting", "bitmap", "tally", "ranges"])
def test_the_same_keys_give_the_same_bytes(kind, monkeypatch):
    keys = [7 * n for n in range(150_000)] + [14, 14, 21]
    run(f"build -o a --kind {kind} --threads 1", keys)
    assert info("a")["keys"] == 150_000
    assert info("a")["keys_exact"]
    random.Random(1).shuffle(keys)
    write("keys", keys)
    monkeypatch.setenv("BITSIEVE_SIMD", "baseline")
    run(f"build -o b --kind {kind} --threads 3 keys")
    assert content("a") == content("b")
    assert count("a", keys) == len(keys)


def test_capacity_is_a_limit_on_distinct_keys():
    run("build -o f --capacity 1e3", [*range(1000)] * 3)
    old = content("f")
    assert "1001 distinct keys" in fails("build -o f --capacity 1K", range(1001))
    assert "no keys" in fails("build -o f", " \n\n")
    assert "--min-keys" in fails("build -o f --min-keys 10", [1] * 20)
    assert "f2:2" in fails("build -o f --key int f2", write("f2", "1\nx\n") or "")
    assert content("f") == old
    assert sorted(os.listdir()) == ["f", "f2"]


@pytest.mark.parametrize(
    "command",
    [
        "build -o keys f",
        "merge -o keys f",
        "install f keys",
        "export --to dcso f -o keys",
        "inspect f --svg keys",
        "create keys",
    ],
)
def test_nothing_but_a_filter_is_replaced(command):
    write("keys", "precious\n")
    run("build -o f --hash dcso keys")
    assert "exists" in fails(command)
    assert content("keys") == b"precious\n"


@pytest.mark.parametrize("command", ["query keys f", "add keys f", "dedup keys f", "remove keys f"])
def test_swapped_arguments_harm_nothing(command):
    write("keys", "precious\n")
    run("build -o f keys")
    assert "not a filter file" in fails(command, status=3)
    assert content("keys") == b"precious\n"
    assert "is a filter file" in fails("build -o g f")


def test_a_replaced_file_keeps_its_link_and_mode():
    os.symlink("target", "link")
    run("build -o link", "a\n")
    os.chmod("target", 0o640)
    run("build -o link", "b\n")
    assert Path("link").is_symlink()
    assert os.stat("target").st_mode & 0o777 == 0o640
    assert run("query target", "a\nb\n") == "b\n"


def test_create_never_overwrites():
    run("create f")
    assert "never overwrites" in fails("create f")
    assert count("f", range(100)) == 0


def test_plan_is_right_for_huge_filters_and_writes_nothing():
    planned = json.loads(run("plan --json --capacity 1e10"))
    assert 24e9 < planned["file_bytes"] < 27e9
    assert planned["m"] > 19.17e10
    classic = json.loads(run("plan --json --kind classic --capacity 10M --fpr 1e-4"))
    assert (classic["m"], classic["k"]) == (191_701_168, 13)
    assert not os.listdir()
    run("create f --capacity 12345 --fpr 1%")
    assert json.loads(run("plan --json --capacity 12345 --fpr 0.01"))["file_bytes"] == len(
        content("f")
    )


@pytest.mark.parametrize(
    "options",
    [
        "--capacity 1e19",
        "--capacity 1e30",
        "--capacity 1e14",
        "--capacity 1e10 --fpr 1e-12",
        "--capacity 0",
        "--capacity -5",
        "--capacity 1.5",
        "--capacity 9 --fpr 0",
        "--capacity 9 --fpr 1",
        "--capacity 9 --fpr nan",
        "--capacity 1e9 --hash leveldb",
        "--capacity 1e7 --hash leveldb --fpr 1e-4",
        "--capacity 1e9 --hash guava32",
        "--kind bitmap --range 0..0x20000000000",
        "--kind bitmap --fpr 0.1",
        "--kind bloom --capacity 9 --hash dcso",
        "",
    ],
)
def test_what_cannot_be_made_is_refused(options):
    assert fails(f"plan {options}")


@pytest.mark.parametrize(
    "options",
    [
        "--capacity 211M",
        "--capacity 2.2G",
        "--kind classic --capacity 4294967296 --bits-per-key 1 --probes 1",
        "--kind classic --capacity 2G",
    ],
)
def test_bits_spread_evenly_beyond_32_bits(options):
    run(f"build -o f {options}", range(2000))
    assert info("f")["m"] >= 2**32
    assert count("f", range(4000)) == 2000
    pages = info("f")["segments"][0]["pages"]
    with open("f", "rb") as file:
        table = memoryview(file.read(PAGE + 8 * pages)[PAGE:]).cast("Q")
    quarters = [
        sum(entry & 0x1FFFF for entry in table[i * pages // 4 : (i + 1) * pages // 4])
        for i in range(4)
    ]
    assert min(quarters) > 0.2 * sum(quarters)


def test_exceptions_are_absent_through_every_operation():
    run("build -o plain --fpr 0.2", range(3000))
    innocent = run("query plain", range(3000, 9000)).split()
    write("except", [*innocent, 5])
    run("build -o f --fpr 0.2 --except except", range(3000))
    assert info("f")["exceptions"] == len(innocent) + 1 > 20
    assert count("f", range(9000)) == 2999
    assert "exceptions" in fails("add f", [5])
    run("build -o other --fpr 1e-9", [5])
    run("merge -o union f other")
    assert info("union")["exceptions"] == len(innocent)
    assert count("union", range(9000)) == 3000
    run("merge --op intersect -o both f plain")
    assert count("both", range(9000)) == 2999


@pytest.mark.parametrize("kind", ["ranges", "bitmap"])
def test_an_exception_is_cut_out_of_a_range(kind):
    write("except", "10.0.0.2\n")
    run(f"build -o f --key ip --kind {kind} --except except", "10.0.0.0/30\n")
    run("add f", "10.0.0.0/31\n10.0.0.2/31\n")
    assert run("list f") == "10.0.0.0\n10.0.0.1\n10.0.0.3\n"
    assert "exceptions" in fails("add f", "10.0.0.2\n")


def test_a_write_protected_file_opens_without_side_files():
    shell("mkdir locked; echo a | bitsieve build -o locked/f; chmod 444 locked/f; chmod 555 locked")
    # Root could write all the same, unless it gives up that power.
    humble = "setpriv --bounding-set=-dac_override" if os.geteuid() == 0 else ""
    assert (
        shell(f"{humble} bitsieve query locked/f -e a; {humble} bitsieve verify locked/f >&2")
        == "a\n"
    )
    assert "Permission denied" in shell(f"! {humble} bitsieve add locked/f 2>&1 < /dev/null")
    assert os.listdir("locked") == ["f"]


@pytest.mark.parametrize(
    "shape", ["--key ip", "", "--kind classic", "--kind counting", "--kind bitmap", "--kind tally"]
)
def test_an_empty_list_is_taken_when_asked_for(shape):
    key, empty = ("10.0.0.1\n", "# empty\n") if "ip" in shape else ("1\n", "")
    run(f"build -o f {shape}", key)
    assert "--min-keys 0" in fails(f"build -o f {shape}", empty)
    run(f"build -o f {shape} --min-keys 0", empty)
    assert (info("f")["keys"], count("f", key)) == (0, 0)
    assert "ok" in run("verify f")
