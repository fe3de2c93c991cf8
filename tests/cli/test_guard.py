"""Lists as they are published: read rightly, or refused with options that read them."""

import random
import re
import shlex
import time

import pytest

from support import INPUTS, Running, attempt, content, count, fails, info, lines, run, shell, write

PUBLISHED = INPUTS / "published"
ADA, BO, ELI = "ada@example.com", "bo@example.org", "eli@example.org"
DIGEST = "ab" * 20
BLOCK = "--key ip", ["192.0.2.0/24"]
ADDRESSES = ["192.0.2.7", "198.51.100.9"]
HOSTS = ["ads.example.com", "a.example.net", "b.example.net"]

# A sample's name or its text, the options that read it, and the clean list with its options.
# Those that are refused without options come first.
REFUSED = [
    ("hosts.txt", "--key domain", ("--key domain", HOSTS)),
    ("adblock.txt", "--key domain", ("--key domain", [HOSTS[0], "@@||ok.ads.example.com^"])),
    ("zeek.log", "--column query", ("", ["x.ads.example.com", "example.org"])),
    ("events.jsonl", "--json-field dns.rrname", ("", ["X.ads.example.com.", "example.org"])),
    ("scored.txt", "--key ip", ("--key ip", ADDRESSES)),
    ("cidr.txt", "--key ip", BLOCK),
    ("netmask.txt", "--key ip", BLOCK),
    ("spaced-range.dat", "--key ip", BLOCK),
    ("start-end.txt", "--key ip --column Start..End", BLOCK),
    ("several.txt", "--key ip --field 1,2", ("--key ip", ADDRESSES)),
    ("ranges.json", "--key ip --json-field prefixes.ip_prefix", BLOCK),
    ("users.jsonl", "--json-field email", ("", [ADA])),
    ("sums.txt", "--key hex", ("--key hex", [DIGEST])),
    ("sums-backslash.txt", "--key hex", ("--key hex", [DIGEST])),
    ("table.txt", "--key hex --column sha1", ("--key hex", [DIGEST])),
    ("mailing.txt", "--column email", ("", [ADA])),
    ("rank.csv", "--delimiter , --field 2", ("", ["example.com", "example.org"])),
    ("footer.csv", "--column host", ("", HOSTS[:1])),
    ("display-name.txt", "--key email", ("--key email", [ADA])),
    ("Some org: a-b:192.0.2.0-192.0.2.255\n", "--key ip", BLOCK),
    ("192.0.2.0 255.255.255.0\n", "--key ip", BLOCK),
    ("192.0.2.0;192.0.2.255;US\n", "--key ip --delimiter ';' --field 1..2", BLOCK),
    (
        '192.0.2.7 - - "GET /"\n198.51.100.9 - bo "GET /a"\n',
        "--key ip --field 1",
        ("--key ip", ADDRESSES),
    ),
    (
        f"SHA1 (a b.txt) = {DIGEST}\n# note\nSHA1(c)= {DIGEST}\n",
        "--key hex",
        ("--key hex", [DIGEST]),
    ),
    (f"   12  {DIGEST}  a b\n", "--key hex --field 2", ("--key hex", [DIGEST])),
    (f"{DIGEST}:hunter2\n", "--delimiter : --field 1", ("", [DIGEST])),
    (
        f"%%%% HASHDEEP-1.0\n%%%% size,sha1,filename\n## From: /\n##\n5,{DIGEST},a\n",
        "--key hex --column sha1",
        ("--key hex", [DIGEST]),
    ),
    (
        "address=/ads.example.com/0.0.0.0\nlocal=/a.example.net/b.example.net/\n",
        "--key domain",
        ("--key domain", HOSTS),
    ),
    ("*.ads.example.com\n", "--key domain", ("--key domain", HOSTS[:1])),
    (f"Name, Email Address\nAda, {ADA}\n", '--column "Email Address"', ("", [ADA])),
    (f'["{ADA}", "{BO}"]', "--json-field .", ("", [ADA, BO])),
]
ONLY_READ = [
    ("inline-comment.txt", "--key domain", ("--key domain", HOSTS[:1])),
    ("trailing-dot.txt", "--key domain", ("--key domain", HOSTS[:1])),
    ("idn.txt", "--key domain", ("--key domain", ["xn--bcher-kva.example"])),
    ("spaced-range.dat", "--key ip -f 1", BLOCK),
    ("formula-ids.csv", "--column id", ("", ["00123"])),
    ("formula-ids.csv", "--column id --key int", ("--key int", [123])),
    ("float-ids.csv", "--column id --key int", ("--key int", [123])),
    ("float-ids.csv", "--column id --key text", ("", ["123.0"])),
    ("zero-width.txt", "--key email", ("--key email", [ADA, BO])),
    ("rank.csv", "-f 2", ("", ["example.com", "example.org"])),
    ("footer.csv", "--column port", ("", [443])),
    ("zeek.log", "-f 2", ("", ["x.ads.example.com", "example.org"])),
    ("hosts.txt", "-f 2", ("", HOSTS[:2])),
    ("mailing.txt", "-f 0", ("-z", ["email,plan\0ada@example.com,pro"])),
    (f"id\temail\n1\t{ADA}\n(1 row)\n", "--column id", ("", [1])),
    (
        "2027-01-02 10:00:00,123 INFO ada\n2027-01-02 10:00:01,456 INFO bo\n",
        "-f 4",
        ("", ["ada", "bo"]),
    ),
    ('"Lind, Bo"\nAda\nEli\n', "", ("", ["Lind, Bo", "Ada", "Eli"])),
    ("192.0.2.0 - 192.0.2.255 , 000 , a\n10.0.0.0 - 10.0.0.9 , 200 , allowed\n", "--key ip", BLOCK),
]


def text_of(sample):
    return content(PUBLISHED / sample) if re.fullmatch(r"[\w.-]+", sample) else sample


def offered(message):
    """The sets of options that a message offers."""
    value = r"""(?:"[^"]*"|'[^']*'|\S*[^\s,;)]|,(?= --))"""
    return re.findall(rf"--[a-z-]+ {value}(?: --[a-z-]+ {value})*", message)


def build_everywhere(sample, options):
    """Builds from a pipe and under several names, which must agree. Returns status and message."""
    results = [attempt(f"build -o f {options}", text_of(sample))]
    built = content("f") if results[0][0] == 0 else None
    for name in ("list.txt", "list.csv", "list.tsv"):
        write(name, text_of(sample))
        status, out, err = attempt(f"build -o f {options} {name}")
        assert (status, out, err.replace(name, "(standard input)")) == results[0]
        assert built is None or content("f") == built
    return results[0][0], results[0][2]


@pytest.mark.parametrize(("sample", "options", "clean"), REFUSED + ONLY_READ)
def test_it_gives_the_file_of_the_clean_list(sample, options, clean):
    status, message = build_everywhere(sample, options)
    assert status == 0, message
    run(f"build -o clean {clean[0]}", clean[1])
    assert content("f") == content("clean")


@pytest.mark.parametrize(("sample", "options"), [row[:2] for row in REFUSED])
def test_without_options_it_stops_and_offers_those(sample, options):
    status, message = build_everywhere(sample, "")
    assert status == 2
    assert shlex.split(options) in map(shlex.split, offered(message)), message
    run("create --kind counting --capacity 100 text")
    for command in ("query -v text", "add text", "remove text", "build -o g --key fold"):
        assert "--field 0" in fails(command, text_of(sample))


@pytest.mark.parametrize(
    ("sample", "options", "cure", "keys"),
    [
        ("stray-quote.tsv", "--column email", "--quotes none", [ADA, BO, ELI]),
        ("stray-quote-closed.tsv", "--column email", "--quotes none", [ADA, BO, ELI]),
        ("stray-quote-closed.tsv", "--column email", "--quotes csv", [ELI]),
        ("backslash-quote.csv", "--column email", "--quotes backslash", [ADA, BO]),
        (
            "backslash-quote.csv",
            "--column name",
            "--quotes backslash",
            ['Ada "A" Lind', 'Bo "B, L"'],
        ),
        ("float-ids.csv", "--column id", "--key int", [123]),
        ("latin1-passwords.txt", "", "--key bytes", ["grüße1", "se\udcf1or99", "plain"]),
        ("several.txt", "--key ip", "--field 1,2", ADDRESSES),
        ("mailing.txt", "--key email", "--column email", [ADA]),
        (f"ip,hits\n{ADDRESSES[0]},5\n", "--key ip", "--column ip", ADDRESSES[:1]),
    ],
)
def test_a_cure_for_other_options_works(sample, options, cure, keys):
    status, message = build_everywhere(sample, options)
    assert status == 2
    assert cure in offered(message), message
    run(f"build -o f {options} {cure}", text_of(sample))
    assert info("f")["keys"] == count("f", keys, "-f 0") == len(keys)


def test_no_cure_is_a_misreading():
    assert "--column" not in fails("build -o f", text_of("rank.csv"))
    for sample in ("start-end.txt", "192.0.2.0,192.0.2.255\n"):
        assert all(
            ".." in options
            for options in offered(fails("build -o f", text_of(sample)))
            if "ip" in options
        )
    assert offered(fails("build -o f", text_of("latin1-passwords.txt")))[0].startswith(
        "--key bytes"
    )


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("exponent-ids.csv", "--column id", "lost digits"),
        ("exponent-ids.csv", "--column id --key int", "lost digits"),
        ("123\n1.23457E+15\n", "", "lost digits"),
        ("12345678901234567.0\n", "--key int", "lost digits"),
        ("<!DOCTYPE html>\n<title>Not found</title>\n", "", "HTML"),
        ("<!DOCTYPE html>\n<title>Not found</title>\n", "--key domain --skip-bad", "HTML"),
        ("PAR1\x15\x04\n", "--key bytes", "duckdb -csv"),
        ("\udcd0\udccf\x11\udce0\udca1\udcb1\x1a\n", "", "Excel"),
        (
            lines(f"10.0.{n >> 8}.{n % 256}" for n in range(9000)) + "10.1.0.0/16\n",
            "--key fold",
            "--key ip",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_named(text, options, cause):
    assert cause in fails(f"build -o f {options}", text_of(text))


def passwords():
    rng = random.Random(1)
    odd = [",", ";", "\t", '"', "{", "[1]", "<b>", "||", "#", "!", " ", "@", "*.", "1.2.3.4"]
    return [
        "".join(rng.choices([*"abcdef123"] * 9 + odd, k=rng.randrange(4, 12))) + "x"
        for _ in range(3000)
    ]


@pytest.mark.parametrize(
    "keys",
    [
        passwords(),
        sorted(passwords()),
        ["Lind, Bo", "Berg, Ada", "O'Neil, Eli, Jr."],
        [f"https://maps.example/@{n},{n},15z;a=b" for n in range(50)],
        [f"Mozilla/5.0 (X11; Linux) Engine/{n} (KHTML, like Gecko)" for n in range(50)],
        ["[2001:db8::1]:443", "192.0.2.7:8080"],
        ["{braces}", "[brackets]", "<angles>"],
        ["a,b"],
        ["two words", "three more words"],
    ],
)
def test_real_lists_are_never_refused(keys):
    run("build -o f", keys)
    run("build -o whole -f 0", keys)
    assert content("f") == content("whole")
    assert count("f", keys) == len(keys)


def test_a_co_process_is_answered_and_a_slow_table_is_not():
    rows = [f"{ADA},pro\n", '{"a":1}\n', "192.0.2.0/24\n", f"{BO},free\n"] * 3
    run("build -o f -f 0", "".join(rows))
    with Running("query --answers f") as query:
        assert [query.ask(row) for row in rows] == ["1\n"] * len(rows)
    with Running("query -v f") as query:
        query.send("email,plan\n")
        time.sleep(0.3)
        query.send(f"{ELI},pro\n" * 5)
        status, message = query.finish()
        assert (status, "table" in message) == (2, True)
    slowly = f"(echo email,plan; sleep 0.3; echo {ADA},pro)"
    assert "--column email" in shell(f"! {slowly} | bitsieve build -o g 2>&1")


def test_exceptions_are_read_by_their_content():
    table = f"name,email\nAda,{ADA}\nBo,{BO}\n"
    for exceptions in (f"email,why\n{ADA},asked\n", f"{ADA}\n"):
        write("except", exceptions)
        run("build -o f --column email --except except", table)
        assert run("query f", [ADA, BO]) == lines([BO])
