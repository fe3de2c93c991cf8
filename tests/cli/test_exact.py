"""The exact kinds and top, through the command."""

import ipaddress
import json
import os
import random

import pytest

from support import INPUTS, attempt, content, count, fails, info, lines, run


def test_a_tally_of_untidy_integers():
    run(f"build -o f --kind tally {INPUTS}/integers.txt")
    listed = [run(f"list --times {times} f").split() for times in ("1", "2", "many", "1-2")]
    assert listed == [["-3", "16", "99"], ["12"], ["7"], ["-3", "12", "16", "99"]]
    run("build -o g --kind bitmap", [1])
    assert "--kind tally" in fails("list --times 1 g")


def test_empty_pages_take_no_disk():
    run("build -o f --kind bitmap", [0, 2**34 - 1])
    assert os.stat("f").st_size > 2**31
    assert os.stat("f").st_blocks * 512 < 5 << 20
    assert run("list f") == lines([0, 2**34 - 1])
    assert count("f", [-1, 1, 2**34, 2**64 - 1, 2**34 - 1]) == 1
    assert "ok" in run("verify f")


def test_a_value_that_cannot_be_stored_names_its_line():
    assert "--kind ranges" in fails("build -o f --kind bitmap", [0, 2**35])
    assert ':2: "11" is outside the --range' in fails("build -o f --range=-10..10", [-10, 11])
    assert ":1:" in fails("build -o f --kind ranges", [2**64])
    assert "not IPv4" in fails("build -o f --kind bitmap --key ip", ["::1"])
    assert "is a range" in fails("build -o f --kind bloom --key ip", ["10.0.0.0/8"])
    run("build -o f --range -10..10", ["-10..-8"])
    assert "too far" in fails("add f", [2**50])
    assert run("list --ranges f") == "-10..-8\n"


def test_address_sets_agree_with_python():
    rng = random.Random(1)
    bases = (int(ipaddress.ip_address("10.0.0.0")), int(ipaddress.ip_address("2001:db8::")))

    def networks():
        starts = (ipaddress.ip_address(rng.choice(bases) + rng.randrange(4096)) for _ in range(300))
        return [
            ipaddress.ip_network((start, start.max_prefixlen - rng.randrange(5)), False)
            for start in starts
        ]

    a, b = networks(), networks()
    run("build -o a --key ip", a)
    run("build -o b --key ip", b)
    in_a, in_b = ({address for network in side for address in network} for side in (a, b))
    for op, members in (
        ("union", in_a | in_b),
        ("intersect", in_a & in_b),
        ("subtract", in_a - in_b),
        ("xor", in_a ^ in_b),
    ):
        run(f"merge -o m --op {op} a b")
        assert run("list m") == lines(sorted(members, key=ipaddress.get_mixed_type_key))
        families = (
            [address for address in members if address.version == version] for version in (4, 6)
        )
        blocks = [block for family in families for block in ipaddress.collapse_addresses(family)]
        assert [ipaddress.ip_network(line) for line in run("list --ranges m").split()] == blocks
    run("add a", b)
    assert info("a")["keys"] == len(in_a | in_b)
    run("remove a", b)
    assert info("a")["keys"] == len(in_a - in_b)


def test_the_whole_address_space_is_counted():
    run("build -o six --key ip", "::/0\n")
    assert run("query six", "1.2.3.4\n::\nffff::1\n") == "::\nffff::1\n"
    run("build -o all --key ip", "::/0\n0.0.0.0/0\n")
    assert info("all")["keys_decimal"] == str(2**128)
    compared = json.loads(run("compare --json all six"))
    assert (compared["only_a"], compared["a"], compared["union"]) == (2**32, 2.0**128, 2.0**128)
    assert "--ranges" in fails("list all")
    run("build -o again --key ip", run("list --ranges all"))
    assert info("again")["keys_decimal"] == str(2**128)


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ("-n 3", "b\né\na\nb\nz\n", "2\tb\n1\ta\n1\tz\n"),
        ("--key fold", "A\na \nÉ\ne\u0301\n", "2\ta\n2\té\n"),
        ("--key int", "10\n0xa\n9\n09\n-1\n", "2\t10\n2\t9\n1\t-1\n"),
        ("--key ip -f 2", "x 1.2.3.4:80\nx ::ffff:1.2.3.4\nx 0::1\n", "2\t1.2.3.4\n1\t::1\n"),
        ("--key bytes -f 2 -d :", "a:\nb::c\n", "2\t\n"),
        ("", "", ""),
    ],
)
def test_top_counts_canonical_keys_with_ties_in_byte_order(options, text, expected):
    assert run(f"top {options}", text) == expected


def test_top_goes_on_after_a_bad_key():
    assert attempt("top --key int", "1\nx\n1\n")[:2] == (2, "2\t1\n")


def test_a_sparse_set_shows_its_size_and_its_members():
    values = [*range(0, 3000, 3), 2**33]
    assert "--kind ranges would take about" in attempt("build -o f --kind bitmap", values)[2]
    assert attempt("build -o f --kind bitmap", values[:-1])[2] == ""
    run("build -o f --kind ranges", values)
    report = run("inspect --svg f.svg f")
    assert "random values like these need 24.5" in report
    assert "|█" in report
    assert f">{2**33}<" in content("f.svg").decode()
