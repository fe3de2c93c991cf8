"""merge and compare of approximate filters."""

import json

import pytest

from support import PAGE, attempt, content, count, fails, info, run, shell


def test_filters_built_apart_keep_a_known_rate():
    sizes = [20_000, 35_000, 50_000, 65_000]
    for i, size in enumerate(sizes):
        run(f"build -o {i} --fpr 0.002", range(i * 100_000, i * 100_000 + size))
    status, _, said = attempt("merge -o all 0 1 2 3")
    assert status == 0
    assert "(target 0.008)" in said
    merged = info("all")
    assert (len(merged["segments"]), merged["keys"], merged["keys_exact"]) == (4, sum(sizes), False)
    assert count(
        "all", [i * 100_000 + n for i, size in enumerate(sizes) for n in range(size)]
    ) == sum(sizes)
    measured = count("all", range(10**6, 2 * 10**6)) / 10**6
    assert measured <= merged["fpr_target"]
    assert measured == pytest.approx(merged["fpr_now"], rel=0.08)
    assert "above --fpr" in fails("merge -o all --fpr 0.007 0 1 2 3")
    before = content("all")
    run("merge -o all all 2 all")
    assert content("all") == before


@pytest.mark.parametrize("kind", ["bloom", "classic", "bitmap", "ranges"])
def test_merging_with_a_copy_changes_nothing(kind):
    run(f"build -o a --kind {kind}", range(5000))
    shell("cp a b")
    run("merge -o c a b a")
    assert content("c") == content("a")


def test_overlapping_like_filters_are_counted_once():
    run("build -o a --capacity 2000", range(1, 1001))
    run("build -o b --like a", range(501, 1501))
    run("merge -o union a b")
    assert info("union")["keys"] == pytest.approx(1500, abs=30)
    assert (len(info("union")["segments"]), info("union")["keys_exact"]) == (1, False)
    run("merge --op intersect -o both a b")
    assert count("both", range(501, 1001)) == 500
    assert count("both", range(1, 1501)) <= 502
    assert info("both")["keys"] == pytest.approx(500, abs=30)
    sizes = json.loads(run("compare --json a b"))
    assert [sizes[name] for name in ("a", "b", "union", "intersection", "only_a")] == pytest.approx(
        [1000, 1000, 1500, 500, 500], abs=30
    )
    assert json.loads(run("compare --json a a"))["jaccard"] == 1


def test_like_filters_that_would_overfill_go_side_by_side():
    run("build -o a", range(20_000))
    run("build -o b --like a", range(20_000, 40_000))
    run("merge -o c a b")
    assert len(info("c")["segments"]) == 2
    assert info("c")["fpr_now"] <= info("c")["fpr_target"] == 2e-4


@pytest.mark.parametrize("kind", ["bloom", "classic", "counting"])
def test_shards_of_a_plan_give_the_pages_of_one_build(kind):
    run(f"create plan --kind {kind} --capacity 30000")
    for i, keys in enumerate((range(12_000), [], range(12_000, 30_000), range(30_000, 36_000))):
        run(f"build -o {i} --like plan", keys)
    run("merge -o all 0 1 2")
    run("build -o whole --like plan", range(30_000))
    assert content("all")[PAGE:] == content("whole")[PAGE:]
    assert "larger --capacity" in fails("merge -o more all 3")


def test_hundreds_of_inputs_need_few_open_files():
    script = """bitsieve create plan --capacity 3000
        for i in {100..399}; do seq ${i}0 ${i}9 | bitsieve build --like plan -o s$i; done
        ulimit -n 20; bitsieve merge -o all s???; bitsieve verify s??? | wc -l"""
    assert shell(script) == "300\n"
    assert count("all", range(1000, 4000)) == 3000


def test_a_rate_far_above_the_inputs_needs_consent():
    shell("for i in {1..12}; do seq ${i}00000 $((i * 102000)) | bitsieve build -o s$i; done")
    names = " ".join(f"s{i}" for i in range(1, 13))
    assert "accept that with --fpr" in fails(f"merge -o all {names}")
    run(f"merge -o all --fpr 0.002 {names}")
    assert info("all")["fpr_target"] == pytest.approx(12e-4)


@pytest.mark.parametrize(
    ("other", "command", "cure"),
    [
        ("", "merge -o c --op subtract", "query -v"),
        ("", "merge -o c --op xor", "query -v"),
        ("--key bytes", "merge -o c", "same --key"),
        ("--seed 1", "merge -o c", "--like"),
        ("--kind counting", "merge -o c", "--like"),
        ("--capacity 1M", "merge -o c --op intersect", "--like"),
        ("--capacity 1M", "compare", "--like"),
    ],
)
def test_what_is_unsound_is_refused_with_the_cure(other, command, cure):
    run("build -o a", range(100))
    run(f"build -o b {other}", range(50))
    assert cure in fails(f"{command} a b")


def test_counters_add_intersect_and_subtract():
    run("build -o a --kind counting --capacity 1000", range(300))
    run("build -o b --like a", range(200, 400))
    run("merge -o sum a b")
    run("merge -o back --op subtract sum b")
    assert content("back")[PAGE:] == content("a")[PAGE:]
    run("merge -o both --op intersect a b")
    assert count("both", range(400)) == 100
    assert "below zero" in fails("merge -o c --op subtract a b")


def test_the_chance_bits_of_an_intersection_count_against_a_union():
    run("create plan --capacity 20000")
    for name, first in (("a", 0), ("b", 20_000), ("c", 40_000)):
        run(f"build -o {name} --like plan", range(first, first + 19_500))
    run("merge -o both --op intersect a b")
    run("merge -o union c both")
    assert count("union", range(10**6, 2 * 10**6)) <= info("union")["fpr_target"] * 10**6


def test_merging_one_at_a_time_meets_the_same_guard():
    for n in range(12):
        run(f"build -o {n} --fpr 0.01", range(n * 10**6, n * 10**6 + 4000 * (n + 1)))
    run("merge -o all 0")
    for n in range(1, 10):
        run(f"merge -o all all {n}")
    assert fails("merge -o all all 10") == fails("merge -o all 0 1 2 3 4 5 6 7 8 9 10")
    run("merge -o all all 10 --fpr 0.2")
    run("merge -o copy all")
    assert "--fpr" in fails("merge -o all all 11")
