"""`which`, and files with labels."""

import gzip
import ipaddress
import json
import os
import random
from collections import Counter

import pytest

from support import (
    BUDGET,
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
    shell,
    write,
)


def expected(lists, keys):
    names = ((key, [name for name in sorted(lists) if key in lists[name]]) for key in keys)
    return lines(f"{','.join(found)}\t{key}" for key, found in names if found)


def random_lists(seed, number, span, most):
    rng = random.Random(seed)
    lists = {f"l{i}": set(rng.sample(range(span), rng.randrange(most))) for i in range(number)}
    lists["runs"] = {*range(100, 900), *range(span - 50, span)}
    lists["empty"] = set()
    for name, keys in lists.items():
        write(f"{name}.txt", keys)
    return lists


LABELLED = ["--kind ranges", "--fpr 1e-12", "--key int --fpr 1e-12"]


@pytest.mark.parametrize("options", LABELLED)
@pytest.mark.parametrize("number", [0, 1, 3, 40])
def test_each_key_gets_its_lists(options, number):
    lists = random_lists(number, number, 30_000, 20_000)
    files = " ".join(f"{name}.txt" for name in lists)
    run(f"build --labels {options} -o f.bsf {files}")
    asked = range(-5, 30_100)
    assert run("which f.bsf", asked) == expected(lists, asked)
    counts = [(name, len(lists[name])) for name in sorted(lists)]
    assert [(each["name"], each["keys"]) for each in info("f.bsf")["labels"]] == counts
    assert run("which -c f.bsf", asked) == lines(f"{n}\t{name}" for name, n in counts)
    everything = set().union(*lists.values())
    assert count("f.bsf", asked) == info("f.bsf")["keys"] == len(everything)
    run("verify f.bsf")
    backwards = " ".join(reversed(files.split()))
    run(f"build --labels {options} --threads 1 {BUDGET} -o g.bsf {backwards}")
    assert content("g.bsf") == content("f.bsf")


def test_blocks_that_overlap_and_reach_the_last_address():
    lists = {
        "all": ["::/0", "0.0.0.0/0"],
        "lan": ["10.0.0.0/8", "10.1.0.0/16", "11.0.0.0/8"],
        "one": ["10.1.2.3", "ffff::/16", "::"],
        "part": ["10.1.0.0/16", "ffff:ffff::/32"],
    }
    for name, blocks in lists.items():
        write(f"{name}.netset", blocks)
    shell("bitsieve build --key ip --labels -o f.bsf *.netset")
    nets = {name: [*map(ipaddress.ip_network, blocks)] for name, blocks in lists.items()}
    ends = {end for each in nets.values() for net in each for end in (net[0], net[-1])}
    asked = [*ends, *(end + d for end in ends for d in (-1, 1) if 0 < int(end) < 2**31)]
    holders = {name: {a for a in asked if any(a in n for n in nets[name])} for name in lists}
    assert run("which f.bsf", asked) == expected(holders, asked)
    assert info("f.bsf")["labels"][0]["keys_decimal"] == str(2**128)
    run("build --key ip -o union.bsf all.netset")
    assert run("list --ranges f.bsf") == run("list --ranges union.bsf")


def test_a_name_gets_the_lists_of_its_parents_and_an_allow_rule_holds_for_its_own():
    write("ads.txt", "||example.com^\n@@||ok.example.com^\n@@||fine.example.com^\n")
    write("bad.txt", "x.ok.example.com\nok.example.com\n")
    write("zone.txt", "org\n")
    write("never", "own.ok.example.com\n")
    run("build --key domain --labels --except never -o f.bsf zone.txt bad.txt ads.txt")
    asked = "a.example.com y.x.ok.example.com fine.example.com a.own.ok.example.com a.b.org com"
    found = "ads\ta.example.com\nbad\ty.x.ok.example.com\nzone\ta.b.org\n"
    assert run("which f.bsf", asked.split()) == found
    assert run("query --answers f.bsf", asked.split()).split() == [*"110010"]
    write("ads.txt", "example.com\n")
    run("build --key domain --labels -o f.bsf bad.txt ads.txt")
    assert run("which f.bsf -e y.x.ok.example.com") == "ads,bad\ty.x.ok.example.com\n"


def test_a_false_positive_has_some_list_as_query_finds_it():
    random_lists(1, 6, 3000, 2000)
    shell("bitsieve build --labels --fpr 0.3 -o f.bsf *.txt")
    found = [line.split("\t") for line in run("which f.bsf", range(5000, 25000)).splitlines()]
    assert lines(key for _, key in found) == run("query f.bsf", range(5000, 25000))
    assert len(found) > 40
    assert all(names for names, _ in found)


def test_any_mix_of_kinds_and_key_rules():
    run("build --kind bitmap -o dense.bsf", [7, 8])
    run("build --kind counting --key fold -o words.v2.bsf", ["Seven", 7])
    run("build --key ip -o nets.bsf", ["10.0.0.0/8"])
    run("build --key domain -o zones.bsf", ["example.com"])
    run("build --kind classic --hash guava --funnel long -o java.bsf", [8, -1])
    asked = ["007", "SEVEN", "", "10.1.1.1", "a.example.com", 8, "7", "nothing at all", "-1"]
    assert run("which dense.bsf words.v2.bsf nets.bsf zones.bsf java.bsf", asked) == (
        "dense\t007\nwords.v2\tSEVEN\nnets\t10.1.1.1\nzones\ta.example.com\n"
        "dense,java\t8\ndense,words.v2\t7\njava\t-1\n"
    )
    status, out, err = attempt("which dense.bsf nets.bsf", "8\nx\n# note\n10.0.0.1\n")
    assert (status, out) == (2, "dense\t8\nnets\t10.0.0.1\n")
    assert err == 'bitsieve: (standard input):2: "x" fits the key rule of none of the files\n'
    assert run("which --skip-bad dense.bsf nets.bsf", "x\n", status=1) == ""
    assert "not an integer" in fails("which dense.bsf -e x")
    assert run("which -q dense.bsf nets.bsf -e 9 -e 8") == ""


def test_tables_and_several_keys_a_record():
    run("build -o a.bsf", ["x"])
    run("build -o b.bsf", ["y"])
    write("t.csv", 'from,to\r\ny,x\r\nz,z\r\n"x",x\r\n')
    assert run("which a.bsf b.bsf --column from --column to -i t.csv -i t.csv") == (
        "lists\tfrom,to\r\n" + 2 * 'a,b\ty,x\r\na\t"x",x\r\n'
    )
    long = json.dumps({"k": ["y", *5000 * ["z"], "x"]})
    assert run("which a.bsf b.bsf --json-field k", [long, '{"k":"x"}']) == (
        f'a,b\t{long}\na\t{{"k":"x"}}\n'
    )


def test_no_name_can_pass_for_another():
    for name in ("a", "b", "a,b", "a\\x2cb", "t\tb\n", "\x1b<&\udcff"):
        write(f"{name}.txt", "key\n")
    write("packed.v1.txt.gz", gzip.compress(b"key\n"))
    shell("bitsieve build --labels -o f.bsf *.txt*")
    assert run("which f.bsf -e key") == (
        "\\x1b<&\\xff,a,a\\x2cb,a\\x5cx2cb,b,packed.v1,t\\x09b\\x0a\tkey\n"
    )
    assert "\x1b" not in run("inspect f.bsf")
    assert info("f.bsf")["labels"][-1]["name"] == "t\tb\n"
    write("a.csv", "key\n")
    assert "both be called" in fails("build --labels -o f.bsf a.txt a.csv")
    shell("mkdir d; bitsieve build -o a.bsf a.txt; cp a.bsf d/")
    assert "both be called" in fails("which a.bsf d/a.bsf -e key")
    assert run("which a.bsf ./a.bsf -e key") == "a\tkey\n"


@pytest.mark.parametrize("kind", ["ranges", "static"])
def test_what_would_lose_the_labels_is_refused(kind):
    write("a.txt", "1\n")
    run(f"build --labels --kind {kind} -o f.bsf a.txt")
    before = content("f.bsf")
    assert "has labels" in fails("merge -o f.bsf f.bsf f.bsf")
    fails("add f.bsf", "2\n")
    fails("remove f.bsf", "1\n")
    assert "--kind static" in fails("build --labels --kind bloom -o g.bsf a.txt")
    assert "give the files" in fails("build --labels -o g.bsf", "1\n")
    assert content("f.bsf") == before


@pytest.mark.parametrize("kind", ["ranges", "static"])
def test_damage_to_any_page_gives_the_right_names_or_an_error(kind):
    lists = random_lists(2, 12, 4000, 3000)
    shell(f"bitsieve build --labels --kind {kind} -o good.bsf *.txt")
    asked = sorted(set().union(*lists.values()))
    statuses = Counter()
    for at in [*range(9, len(content("good.bsf")), PAGE), 112, 114, 4010, 4060]:
        write("f.bsf", content("good.bsf"))
        overwrite("f.bsf", at, bytes([content("good.bsf")[at] ^ 16]))
        status, out, _ = attempt("which f.bsf", asked)
        assert status == 3 or (status, out) == (0, expected(lists, asked))
        statuses[status] += 1
        fails("verify f.bsf", status=3)
    assert statuses[3] > 8


def test_more_files_than_descriptors_still_show_growth_and_swaps():
    run("build -o first.bsf", ["old"])
    for i in range(300):
        os.link("first.bsf", f"f{i}.bsf")
    run("build --key int --capacity 10 -o grows.bsf", [1])
    run("build --kind ranges -o exact.bsf", [1])
    out = shell("ulimit -n 32; bitsieve which *.bsf -e old")
    assert out.count(",") == 300
    with Running("which " + " ".join(os.listdir())) as process:
        assert process.ask("1\n") == "exact,grows\t1\n"
        run("add grows.bsf", range(2, 50_000))
        run("add exact.bsf", [49_999])
        assert len(info("grows.bsf")["segments"]) > 1
        assert process.ask("49999\n") == "exact,grows\t49999\n"
        run("build -o f7.bsf", ["new"])
        assert process.ask("new\n") == "f7\tnew\n"
