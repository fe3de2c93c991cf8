"""What a `static` file cannot do is refused, with a way that works."""

import pytest

from support import content, count, fails, info, run, shell


@pytest.fixture(autouse=True)
def files():
    shell("seq 3000 | bitsieve build --kind static -o s; seq 2001 4000 | bitsieve build -o b")


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        ("add s", "merge the two"),
        ("remove s", "build it again"),
        ("dedup s", "build it again"),
        ("create --kind static new", "--kind bloom"),
        ("create --like s new", "--kind static"),
        ("build --like s -o new", "--kind static"),
        ("merge --op intersect -o new b s", "bitsieve query"),
        ("merge --op subtract -o new s s", "bitsieve query -v"),
        ("compare b s", "bitsieve query -c"),
        ("list s", "bitsieve query"),
    ],
)
def test_a_refusal_names_another_way(words, cure):
    before = content("s")
    assert cure in fails(words, ["1"])
    assert content("s") == before


def test_a_union_with_a_bloom_file_is_static():
    shell("bitsieve merge -o both b s 2> /dev/null; seq 4000 > keys")
    assert (info("both")["kind"], len(info("both")["segments"])) == ("static", 2)
    assert count("both", range(1, 4001)) == 4000
    shell("echo 1 | bitsieve build --seed 1 -o seeded")
    assert "--seed" in fails("merge -o both s seeded")


def test_plan_says_when_it_is_smaller():
    assert "--kind static takes 1.6" in run("plan --capacity 1M")
    assert "static" not in run("plan --capacity 10")
    assert "capacity of 2" in fails("build --kind static --capacity 2 -o new", [1, 2, 3])
