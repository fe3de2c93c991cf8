"""add, remove, dedup and install, one process at a time."""

import random

import pytest

from support import (
    PAGE,
    Running,
    attempt,
    content,
    count,
    fails,
    info,
    lines,
    overwrite,
    run,
    write,
)


def test_a_full_bloom_file_grows_within_its_rate():
    run("build -o f --fpr 0.01", range(1000))
    run("add f", range(500, 600_000))
    grown = info("f")
    assert len(grown["segments"]) > 2
    assert grown["keys"] == pytest.approx(600_000, rel=0.02)
    assert (grown["state"], grown["keys_exact"]) == ("sealed", False)
    assert count("f", range(600_000)) == 600_000
    assert count("f", range(10**6, 2 * 10**6)) < 10_000
    before = content("f")
    run("add f", range(600_000))
    assert content("f") == before


@pytest.mark.parametrize("kind", ["counting", "classic"])
def test_other_filters_stop_at_capacity(kind):
    run(f"create f --kind {kind} --capacity 5000")
    run("add f", [*range(5000)] * 2)
    assert "at capacity" in fails("add f", range(5000, 9000))
    assert count("f", range(5000)) == 5000
    assert info("f")["fpr_now"] < 1.3e-4


def test_remove_checks_everything_first():
    run("build -o f --kind counting --key int", [1, 2, 2, 3])
    before = content("f")
    assert ':2: "9" is absent' in fails("remove f", [1, 9])
    assert ':2: "x" is not an integer' in fails("remove f", [1, "x"])
    assert "more often" in fails("remove f", [2, 1, 1])
    assert fails("add f", [4, "x"])
    assert content("f") == before
    assert attempt("remove --skip-bad f", [1, 1, 2, 9, "x"]) == (
        0,
        "",
        "bitsieve: skipped 3 bad keys\n",
    )
    assert run("query f", [1, 2, 3]) == "2\n3\n"
    assert info("f")["keys"] == 2
    run("build -o g", [1])
    assert "--kind counting" in fails("remove g", [1])


def test_full_counters_stick_and_are_counted():
    run("build -o f --kind counting", [*range(300), *["hot"] * 10])
    run("add f", ["hot"] * 10)
    assert info("f")["stuck_counters"] == info("f")["k"]
    run("remove f", ["hot"] * 20)
    assert count("f", [*range(300), "hot"]) == 301


def test_dedup_remembers_across_runs():
    keys = [f" key {random.Random(i).randrange(200_000)}" for i in range(300_000)] + [
        "",
        "",
        "key 1",
    ]
    first = run("dedup f", keys[:100_000])
    assert first + run("dedup f", keys) == lines(dict.fromkeys(keys))
    assert (info("f")["key_rule"], info("f")["fpr_target"]) == ("bytes", 1e-8)
    assert "--key bytes" in fails("dedup f --key fold")
    with Running("dedup g --key ip -f 2") as dedup:
        assert dedup.ask("a ::1\n") == "a ::1\n"
        assert dedup.ask("b 0::1\nc ::2\n") == "c ::2\n"
    assert attempt("dedup h --kind bitmap", "5\n-9\nx\n05\n70000\n")[:2] == (2, "5\n-9\n70000\n")


def test_old_damage_is_not_sealed_in():
    run("build -o f --capacity 1000", range(10))
    overwrite("f", 2 * PAGE + 9, b"\xff")
    assert "page 0" in fails("add f", ["new"], status=3)
    assert "page 0" in fails("verify f", status=3)


def test_install_replaces_only_with_a_whole_file():
    run("build -o live", ["old"])
    run("build -o new", range(5000))
    old = content("live")
    write("cut", content("new")[:-PAGE])
    write("flipped", content("new")[:-1] + bytes([content("new")[-1] ^ 1]))
    assert "cut: damaged" in fails("install cut live", status=3)
    assert "flipped: damaged" in fails("install flipped live", status=3)
    assert "--min-keys" in fails("install --min-keys 5001 new live")
    assert content("live") == old
    run("install --min-keys 5000 new live")
    assert content("live") == content("new")


def test_stuck_counters_use_up_the_capacity():
    run("create f --kind counting --capacity 10000")
    for command in ("add", "remove"):
        run(f"{command} f", [*range(10_000)] * 8)
    assert info("f")["fill"] == pytest.approx(info("f")["stuck_counters"] / info("f")["m"])
    assert "have stuck" in fails("add f", range(10_000, 19_900))
    run("add f", range(10_000, 15_000))


def test_a_remove_that_has_many_strangers_is_refused():
    run("build -o f --kind counting", range(50_000))
    before = content("f")
    assert "false positive" in fails("remove --skip-bad f", range(50_000, 400_000))
    assert "false positive" in fails("remove --skip-bad f", range(49_000, 51_000))
    assert content("f") == before
    assert attempt("remove --skip-bad f", range(49_000, 50_010))[0] == 0
    assert count("f", range(49_000)) == 49_000


@pytest.mark.parametrize("kind", ["classic", "counting"])
def test_dedup_prints_only_what_it_has_room_to_remember(kind):
    run(f"create f --kind {kind} --capacity 100 --fpr 1e-9")
    status, out, message = attempt("dedup f", range(2000))
    assert (status, "at capacity" in message) == (2, True)
    assert out == lines(range(info("f")["keys"])) != ""
    assert attempt("dedup f", range(2000))[:2] == (2, "")


@pytest.mark.parametrize("words", ["build --kind bitmap -o f", "build --kind tally -o f", "add g"])
@pytest.mark.parametrize("place", [0, 3])
def test_an_outlier_gives_the_same_result_in_any_place(words, place):
    run("create g --kind bitmap")
    keys = [1, 2, 3]
    keys.insert(place, 2**50)
    assert "--kind ranges" in fails(f"{words} --skip-bad", keys)
    run("build -o h --range 0..9 --skip-bad", keys)
    run("add h --skip-bad", keys)
    assert run("list h") == "1\n2\n3\n"
