"""The key rules domain, host, email and uuid, and what hex takes."""

import random
import uuid

import pytest

from support import BUDGET, attempt, content, count, fails, info, lines, run, write


def keys_of(rule, text):
    return [line.split("\t")[1] for line in run(f"top -n 99 --key {rule}", text).splitlines()]


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("Ads.Example.COM.", "ads.example.com"),
        ("BÜCHER。example", "xn--bcher-kva.example"),
        ("faß.example", "xn--fa-hia.example"),
        ("_ldap._tcp.example", "_ldap._tcp.example"),
        ("127.0.0.1\tlocalhost a.example#b.example", "a.example"),
        ("||a.example^$important", "a.example"),
        ("||*.a.example^|", "a.example"),
        ("address=/.a.example/#", "a.example"),
        ("*.a.example # note", "a.example"),
        (".a.example", "a.example"),
        ("HTTPS://user:pw@A.example:8443/x@b.example?y#z", "a.example"),
        ("https://a.example\\@b.example/", "a.example"),
        ("a.example/path", "a.example"),
        ("a.example:443", "a.example"),
        ("Ada <ada@A.example>", "a.example"),
        ("http://[2001:DB8:0::1]:80/", "2001:db8::1"),
        ("192.0.2.7:80", "192.0.2.7"),
    ],
)
def test_the_name_in_a_line(line, name):
    assert keys_of("domain", [line]) == keys_of("host", [line, "# note"]) == [name]


@pytest.mark.parametrize(
    "line",
    [
        "a..example",
        ".",
        "a b",
        "1,a.example",
        "x" * 64 + ".example",
        "a." * 127 + "a",
        "a@b.example, c@d.example",
        "a.example:http",
    ],
)
def test_what_is_no_name_is_an_error(line):
    assert ":2: " in fails("build -o f --key domain", ["a.example", line, "b.example", "c.example"])


def test_rules_for_less_than_a_name_are_counted():
    rules = [
        "||b.example^$third-party",
        "||b.example/ads",
        "||ads*.example^",
        "b.example##.ad",
        "/ads[0-9]/",
    ]
    rules += ["b.example/banner.js", "-ad-banner.", "@@||a.example^$script", "|https://b.example/x"]
    boilerplate = ["::1 localhost ip6-loopback", "255.255.255.255 broadcasthost", "0.0.0.0 0.0.0.0"]
    _, _, err = attempt(
        "build -o f --key domain", ["[Adblock Plus 2.0]", "||a.example^", *rules, *boilerplate]
    )
    assert f"passed over {len(rules)} rules" in err
    run("build -o clean --key domain", ["a.example"])
    assert content("f") == content("clean")
    assert (info("f")["kind"], info("f")["fpr_target"]) == ("static", 1e-9)


def random_name(rng):
    return ".".join(rng.choices("abc", k=rng.randrange(1, 7)))


def is_blocked(name, blocked, allowed):
    labels = name.split(".")
    for parent in (".".join(labels[i:]) for i in range(len(labels))):
        if parent in allowed or parent in blocked:
            return parent not in allowed
    return False


@pytest.mark.parametrize("kind", ["static", "bloom --capacity 6M"])
def test_the_most_specific_entry_wins_also_in_a_union(kind):
    rng = random.Random(kind)
    asked = [random_name(rng) for _ in range(5000)] + ["a." * 126 + "b"] * 40
    answers = []
    for name in "xy":
        blocked, by_rule, by_option = ({random_name(rng) for _ in range(n)} for n in (40, 12, 12))
        write("except", by_option)
        rules = [f"||{key}^" for key in sorted(blocked)] + [
            f"@@||{key}^" for key in sorted(by_rule)
        ]
        build = f"build --key domain --kind {kind} --except except -o"
        run(f"{build} {name}", rules)
        run(f"{build} reversed", rules[::-1])
        assert content(name) == content("reversed")
        answers.append([is_blocked(key, blocked, by_rule | by_option) for key in asked])
    run("merge -o both x y")
    answers.append(list(map(max, *answers)))
    for name, expected in zip(["x", "y", "both"], answers, strict=True):
        assert 0 < sum(expected) < len(asked)
        for budget in ("", BUDGET):
            assert run(f"query --answers {budget} {name}", asked) == lines(map(int, expected))
    assert "--op union" in fails("merge --op intersect -o both x y")


def test_the_rate_holds_for_the_deepest_names():
    run("build -o f --key domain --fpr 0.05", (f"n{n}.example" for n in range(50_000)))
    asked = 20_000
    hits = count("f", ("a." * 122 + f"q{n}" for n in range(asked)))
    assert 0.03 * asked < hits < 0.053 * asked
    assert 0.04 < info("f")["fpr_now"] <= info("f")["fpr_target"] == 0.05
    assert "0.05" in fails("merge --fpr 0.01 -o g f")


def test_a_host_covers_nothing_and_a_remove_takes_only_an_entry():
    run("build -o f --key host", ["0.0.0.0 a.example b.example"])
    assert run("query --answers f", ["B.example.", "x.a.example"]) == "1\n0\n"
    run("build -o g --key domain --kind counting --capacity 9", ["a.example"])
    assert "absent" in fails("remove g", ["x.a.example"])
    assert "allow rule" in fails("add g", ["@@||x.a.example^"])


@pytest.mark.parametrize(
    "line",
    [
        "ADA@Example.com",
        '"Lind, Ada" <ada@example.com>',
        "ada@example.com <ada@example.com>;",
        "MAILTO:ada@example.com?subject=hi",
        "ada@example.com (Ada)",
        "'ada@example.com'",
        "\u202aada\u00ad@example.com\u200b ",
    ],
)
def test_the_address_in_a_line(line):
    assert keys_of("email", [line]) == ["ada@example.com"]


@pytest.mark.parametrize(
    "line",
    [
        "ada",
        "a@x.example b@x.example",
        "A <a@x.example>, B <b@x.example>",
        "a@x.example, B <b@x.example>",
        "a@",
    ],
)
def test_what_is_not_one_address_is_an_error(line):
    assert "e-mail" in fails("top --key email", [line])


def test_uuids_are_an_exact_set():
    rng = random.Random(1)
    ids = [
        uuid.UUID(int=n)
        for n in [0, 2**64, 2**64 + 1, 2**128 - 1, *(rng.getrandbits(128) for _ in range(3000))]
    ]
    spellings = [str, lambda u: u.hex.upper(), lambda u: u.urn, lambda u: f"{{{u}}}"]
    run("build -o f --key uuid", (rng.choice(spellings)(u) for u in ids))
    assert info("f")["kind"] == "ranges"
    assert run("list f") == lines(sorted(ids))
    run("build -o again --key uuid", run("list --ranges f"))
    assert content("f") == content("again")
    run("build -o hashed --key uuid --kind static", ids)
    assert count("hashed", (u.hex for u in ids)) == len(ids)
    assert "UUID" in fails("query f", [str(ids[0]).replace("-", "", 1)])
    assert "--kind ranges" in fails("build -o g --key uuid --kind bitmap", ids)


def test_a_least_count():
    run("build -o f --key hex --min-count 10", ["aa:9", "bb:10", "cc:11"])
    assert run("query f", ["aa", "bb", "cc"]) == "bb\ncc\n"
    assert "no count" in fails("build -o f --key hex --min-count 1", ["aa"])
    assert "--key hex" in fails("build -o g --min-count 1", ["aa"])
    assert "digest" in fails("top --key hex", ["ab" * 16 + " " + "cd" * 20])
