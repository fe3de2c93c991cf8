"""Keys as people really have them."""

import csv
import gzip
import io
import random

import pytest

from support import INPUTS, Running, attempt, content, count, fails, lines, run, write

COLUMN = "--key fold --column 'email address'"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("emails-notepad.txt", "--key fold"),
        ("export-title.csv", COLUMN),
        ("export-utf16.txt", COLUMN),
        ("export-cp1252.csv", f"{COLUMN} --encoding cp1252"),
    ],
)
def test_an_export_gives_the_same_file_as_a_clean_list(name, options):
    run(f"build -o clean --key fold {INPUTS}/emails.txt")
    run(f"build -o f {options} {INPUTS}/{name}")
    assert content("f") == content("clean")


@pytest.mark.parametrize(
    ("options", "name", "words"),
    [
        (COLUMN, "export-cp1252.csv", [":4:", "--encoding"]),
        ("--key fold", "export-title.csv", ["--column", '"Email Address"']),
        ("--column mail", "export-title.csv", ['"Email Address"']),
        ("--skip-bad", "block.netset", [":5:", "--key ip"]),
        ("", "digests.txt", [":1:", "--key hex"]),
    ],
)
def test_what_would_never_match_names_the_cure(options, name, words):
    message = fails(f"build -o f {options} {INPUTS}/{name}")
    assert all(word in message for word in words)


@pytest.mark.parametrize("command", ["query -v f", "add f", "remove f", "build -o g k --except"])
def test_a_command_that_matches_keys_stops_at_a_plain_table(command):
    write("k", "a\n")
    run("build -o f --kind counting k")
    assert "--column" in fails(f"{command} {INPUTS}/export-title.csv")


def test_blocklists_and_digests_as_published():
    run(
        f"build -o f --key ip {INPUTS}/block.netset {INPUTS}/block-drop.txt"
        f" {INPUTS}/block-scored.txt"
    )
    assert run(f"query --answers -f 1 f {INPUTS}/access.log").split() == list("101011101")
    run(f"build -o f --key hex {INPUTS}/digests.txt")
    assert run(f"query --answers f {INPUTS}/digests-query.txt") == "1\n0\n"


def test_a_table_query_prints_the_header_and_whole_records():
    run("build -o f --key fold", "bo.lind@example.org\n")
    printed = run(f"query --column 'EMAIL ADDRESS' f {INPUTS}/export-title.csv")
    assert (
        printed == 'Name;Note;Email Address\r\n"Bo";"moved;\nasked twice";"Bo.Lind@Example.org"\r\n'
    )


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("ending", ["\r\n", "\n", "\r"])
def test_tables_read_as_pythons_csv_writes_them(delimiter, ending):
    rng = random.Random(delimiter + ending)
    pieces = ["a", "bcd", "é", '"', ",", ";", "\t", ending, " ", "x" * 70]
    rows = [
        ["".join(rng.choices(pieces, k=rng.randrange(5))) for _ in range(3)] for _ in range(20_000)
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending).writerows(
        [["id", "Key", "z"], *rows]
    )
    write("t.csv", text.getvalue())
    run("build -o expected -z", "".join(row[1] + "\0" for row in rows))
    run("build -o f --column key t.csv")
    assert content("f") == content("expected")
    run("build -o f --column key", text.getvalue() * 2)
    assert content("f") == content("expected")


def test_untidy_tables():
    write("t.csv", 'n,key\n5" disk,a\n6, "b,c" \n,,\n7,"d""e"\n')
    assert run("top --column key t.csv") == '1\ta\n1\tb,c\n1\td"e\n'
    assert run("top -n 1 -f 1 t.csv") == '1\t5" disk\n'
    write("one.csv", '"a"\nb\n')
    assert run("top one.csv") == "1\ta\n1\tb\n"
    assert "never closed" in fails("top --column key", 'key\na\n"b\nc\n')
    assert ":4: " in fails("top --column key", 'key,n\n"a\nb",1\nLind, Bo,2\n')
    assert "two columns" in fails("top --column key", "key,KEY\n")
    write("t.csv", "1,5;2,5\n")
    assert "--delimiter" in fails("top -f 1 t.csv")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", "\n\ufeff").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\u00a0\n\n\t").replace("é", "e\u0301").encode(),
        lambda text: text[:-1].encode(),
        lambda text: text.encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be") * 2,
        lambda text: gzip.compress(text.encode("utf-32")),
    ],
)
def test_line_ends_marks_and_encodings_change_nothing(change):
    text = lines([f"é{n}😀" for n in range(60_000)] + ["x" * 700_000])
    run("build -o expected", text)
    write("keys", change(text))
    run("build -o f keys")
    assert content("f") == content("expected")
    assert count("f", change(text)) % 60_001 == 0 < count("f", change(text))


def test_the_bytes_rule_stays_exact():
    keys = b"\xef\xbb\xbfa\n b\r\n\n#c\nd\re\n\xff\n"
    run("build -o f --key bytes --fpr 1e-9", keys)
    assert count("f", keys) == 6
    assert count("f", "a\nb\nd\ne\n") == 0
    assert count("f", " b") == 1


def test_text_without_a_mark_is_not_guessed_at():
    assert "--encoding" in fails("build -o f", "a\nb\n".encode("utf-16-le"))
    assert ":2: " in fails("build -o f --encoding cp1252", b"a\n\x81\n")
    assert "iconv -l" in fails("build -o f --encoding klingon", "a\n")


def test_the_longest_line():
    longest = b"x" * (64 << 20)
    run("build -o f", b"a\n" + longest + b"\r\nb\n")
    assert count("f", longest) == 1
    status, out, err = attempt("query f", b"a\n" + longest + longest[:100] + b"\nb\n")
    assert (status, out) == (2, "a\n")
    assert ":2: the record is longer than the limit of 64 MiB" in err
    assert "64 MiB" in fails("query f /dev/zero")


@pytest.mark.parametrize(
    ("name", "options", "text", "cause"),
    [
        ("t.csv", "--column key", 'n,key\n"A,a\nB,b\n"C",c\n', ":2: "),
        ("t.csv", "-f 2", "n,key\nLind, Bo,b\nA,a\n", "more cells"),
        ("t.csv", "--column key", "n,key\nA,a\nkey,n\nb,B\n", "another order"),
        ("t.tsv", "", "n,key\nA,a\n", "--column"),
        ("t", "--key ip", "10.0.0.0;10.0.0.255;US\n", "--field"),
    ],
)
def test_what_could_lose_keys_is_an_error(name, options, text, cause):
    write(name, text)
    assert cause in fails(f"build -o f {options} {name}")


@pytest.mark.parametrize(
    ("options", "text", "keys"),
    [
        ("--column word", "word\nfoo\nword\n", ["foo", "word"]),
        ("--column ip --key ip", "# id,ip\n#1,::1\n# note\n2,::2\n", ["::1", "::2"]),
        ("-f 2", "\ufeff   7 a\n   3 b\n", ["a", "b"]),
        ("-f 2 -d tab", '"Hi" she said\t"a"\n', ["a"]),
        ("-f 1 -d , --key bytes", "x\ry,c\n", ["x\ry"]),
        ("--key ip", "::1\t7.5\n::2;note\n", ["::1", "::2"]),
    ],
)
def test_what_looks_like_something_else_is_still_a_key(options, text, keys):
    assert run(f"top {options}", text) == lines(f"1\t{key}" for key in keys)


def test_a_table_from_a_pipe_is_answered_at_once():
    run("build -o f", "a\n")
    with Running("query --answers --column key f") as query:
        assert query.ask("n,key\n1,a\n") == "1\n"


def test_exceptions_may_be_ranges_or_a_table():
    write("allowed", "10.0.0.0/31\n")
    run("build -o f --key ip --except allowed", "10.0.0.0/30\n")
    assert run("list f") == "10.0.0.2\n10.0.0.3\n"
    write("t.csv", "n,key\n1,a\n")
    run("build -o f --key text --column key --except t.csv", "key\na\nb\n")
    assert run("query f", "a\nb\n") == "b\n"
