"""JSON, several keys a record, and the labels of printed lines."""

import json
import random

import pytest

from support import Running, attempt, content, fails, info, lines, run, write


def random_value(rng, depth):
    kind = rng.randrange(7 if depth else 4)
    if kind < 4:
        return [None, True, rng.randrange(-9, 10**22), "".join(rng.choices('ab"\\é😀,[{', k=6))][
            kind
        ]
    if kind == 4:
        return [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    return {name: random_value(rng, depth - 1) for name in rng.sample(["a", "é", "ab", "z"], 3)}


def values_at(value, path):
    if isinstance(value, list):
        return [found for each in value for found in values_at(each, path)]
    if path:
        return values_at(value.get(path[0]), path[1:]) if isinstance(value, dict) else []
    return [] if value is None else [value if isinstance(value, str | dict) else json.dumps(value)]


@pytest.fixture(scope="module")
def records():
    rng = random.Random(1)
    candidates = ({"a": random_value(rng, 3), "z": "x" * 20} for _ in range(20_000))
    return [r for r in candidates if all(isinstance(v, str) for v in values_at(r, "aé"))]


@pytest.mark.parametrize(
    ("path", "form"),
    [
        ("a.é", lambda records: lines(map(json.dumps, records))),
        (
            "a.é",
            lambda records: (
                "\ufeff" + "\r\n\r\n".join(json.dumps(r, ensure_ascii=False) for r in records)
            ),
        ),
        ("a.é", lambda records: lines(json.dumps(r, indent=1) for r in records)),
        (".[].a.é", json.dumps),
        ("x.y.a.é", lambda records: json.dumps({"n": [1], "x": {"y": records, "z": 2}}, indent=1)),
    ],
)
def test_json_gives_the_values_that_python_finds(records, path, form):
    run("build -o expected -f 0", values_at(records, "aé"))
    write("in", form(records))
    run(f"build -o f --json-field {path} in")
    assert content("f") == content("expected")
    run(f"build -o f --json-field {path}", form(records))
    assert content("f") == content("expected")
    assert "JSON" in fails(f"build -o f --json-field {path}", form(records)[:-3])
    assert "--json-field" in fails("build -o f in")


def test_a_record_is_selected_if_any_key_is_present(records):
    held = set(values_at(records[::3], "aé"))
    run("build -o f -f 0 --fpr 1e-9", held)
    many = [f"no{n}" for n in range(5000)]
    records = [
        {"a": {"é": keys}} for keys in ([*many, min(held)], [min(held), *many], many)
    ] + records
    keys = [values_at(r, "aé") for r in records]
    answers = ["?" if not each else "1" if held & set(each) else "0" for each in keys]
    text = list(map(json.dumps, records))
    assert run("query --answers --json-field a.é f", text) == lines(answers)
    for option, answer in (("", "1"), ("-v", "0")):
        expected = lines(line for line, own in zip(text, answers, strict=True) if own == answer)
        assert run(f"query {option} --json-field a.é f", text) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"b":1}\n{"c":{"a":1}}\n', 'no record has the field "a"'),
        ('{"a":1}\n{"a":{"b":1}}\n', ":2: "),
        ('{"a":1}\n{"a":2}{"a":3}\n', ":2: "),
        ('{"a":1}\n{"a":2,"b":{"c":3}\n', ":2: "),
        ('{"a":1}\nplain\n', ":2: "),
        ('{"a":' + "[" * 300 + "]" * 300 + "}\n", "256"),
    ],
)
def test_bad_json(text, cause):
    assert cause in fails("build -o f --json-field a", text)


def test_json_names_with_dots_and_a_co_process():
    run("build -o f --key ip", ["192.0.2.0/24"])
    with Running("query --answers --json-field id.orig_h --json-field to f") as query:
        assert query.ask('{"id.orig_h":"192.0.2.7"}\n') == "1\n"
        assert query.ask('{"id":{"orig_h":"::1"},"to":"192.0.2.8"}\n') == "1\n"
        assert query.ask("{}\n") == "?\n"


def test_several_fields():
    run("build -o f --key ip", ["192.0.2.0/24"])
    flows = ["a 192.0.2.1 ::1", "b ::1 192.0.2.1", "c ::1 ::2", "d ::1 x", "e x 192.0.2.1"]
    assert attempt("query --answers -f 2,3 f", flows)[:2] == (2, "1\n1\n0\n?\n1\n")
    assert attempt("query -v -f 2 -f 3 f", flows)[:2] == (2, "c ::1 ::2\n")
    table = "id,from,to\n1,::1,192.0.2.1\n2,::1,\n"
    assert run("query -v --column from --column to f", table) == "id,from,to\n2,::1,\n"
    assert run("top --key ip --column from --column to", table) == "2\t::1\n1\t192.0.2.1\n"
    assert "several keys" in fails("dedup seen -f 1,2", ["a b"])
    run("build -o g --kind ranges --column lo..hi", "lo;hi\n1;5\n;\n9;9\n")
    assert run("list --ranges g") == "1..5\n9\n"
    assert ":2: " in fails("build -o g --kind ranges --column lo..hi", "lo;hi\n1;\n")
    for wrong in ("1,", "1..", "0,1", "x", "1..2..3"):
        assert "--field" in fails(f"top -f {wrong}")


def test_zeek_sets_gaps_and_joined_logs():
    head = "#separator \\x09\n#fields\tquery\tanswers\n#types\tstring\tvector[string]\n"
    log = head + '"a\t::1,192.0.2.1\nb\t-\n#close\tnow\n'
    run("build -o f --key ip --column answers", log * 2)
    assert info("f")["keys"] == 2
    assert run("query --column answers f", log) == head + '"a\t::1,192.0.2.1\n'
    assert "other columns" in fails("top --column query", log + log.replace("query", "host"))


def test_names_and_line_numbers_are_greps():
    run("build -o f --fpr 1e-9", range(0, 200_000, 7))
    write("a", range(200_000))
    write("empty", "")
    write("b", "1\r\n\r\n7")
    numbered = [f"a:{n + 1}:{n}" for n in range(0, 200_000, 7)]
    assert run("query -Hn f a empty b") == lines([*numbered, "b:3:7"])
    assert run("query -cH f b empty a") == lines(["b:1", "empty:0", f"a:{len(numbered)}"])
    assert run("query -n --column k f", 'title\nk,v\n1,"a\nb"\n7,c\n') == "2:k,v\n5:7,c\n"
    assert run("query -H f", "7\n") == "(standard input):7\n"
