"""query, and the manners of the command."""

import os
import re
import xml.etree.ElementTree as ET

import pytest

from support import PAGE, Running, attempt, content, fails, info, overwrite, run, shell, write


def test_it_selects_as_grep_does():
    run("build -o f", "a\nb\n")
    asked = " a \r\nc\n\nb"
    assert run("query f", asked) == " a \r\nb\n"
    assert run("query -v f", asked) == "c\n"
    assert run("query -c f", asked) == "2\n"
    assert run("query --answers f", asked) == "1\n0\n?\n1\n"
    assert run("query -q f", asked) == ""
    assert run("query f -e c -e b") == "b\n"
    assert run("query f -e c", status=1) == ""
    assert run("query -z f", "a\0a\nb\0") == "a\0"


def test_order_is_kept_on_many_threads():
    keys = range(0, 600_000, 3)
    run("build -o f --fpr 1e-12", keys)
    write("asked", range(600_000))
    assert run("query --threads 4 f asked - asked", "3\n").split() == [
        *map(str, keys),
        "3",
        *map(str, keys),
    ]


@pytest.mark.parametrize("shape", ["", "--capacity 20M --memory 32M"])
def test_a_co_process_gets_each_answer_at_once(shape):
    run(f"build -o f {shape}", "a\n")
    with Running("query --answers --memory 32M f") as query:
        assert [query.ask(text) for text in ("a\n", "b\n", "\n", "a\nb", "\n")] == [
            "1\n",
            "0\n",
            "?\n",
            "1\n",
            "0\n",
        ]
    with Running("query -q --memory 32M f") as query:
        query.send("b\na\n")
        assert query.process.wait(60) == 0


def test_a_bad_key_is_reported_and_never_passes_as_absent():
    run("build -o f --key int", [1])
    status, out, err = attempt("query -v f", "1\n2\nthree\n4\n")
    assert (status, out) == (2, "2\n4\n")
    assert '(standard input):3: "three" is not an integer' in err
    assert attempt("query -v --skip-bad f", "2\nthree\n") == (
        0,
        "2\n",
        "bitsieve: skipped 1 bad key\n",
    )
    write("long", [*range(500_000), "x"])
    assert "long:500001:" in fails("query -c f long")


def test_a_zeroed_page_is_named():
    run("build -o f", range(20_000))
    overwrite("f", 5 * PAGE, bytes(PAGE))
    for command in ("query -c f", "verify f", "merge -o g f", "compare f f", "add f"):
        assert "page 3 of segment 0" in fails(command, range(20_000), status=3)
    assert not os.path.exists("g")


def test_a_closed_pipe_ends_it_quietly_and_a_full_one_does_not():
    run("create f")
    assert shell("seq 1000000 > keys; bitsieve query -v f keys 2>&1 | head -n 1") == "1\n"
    assert "No space left" in shell("! bitsieve query -v f keys 2>&1 > /dev/full")
    before = content("f")
    shell("! bitsieve dedup f keys >&- 2>&-")
    assert content("f") == before


@pytest.mark.parametrize("make", ["mkdir f", "mkfifo f", "touch f", "seq 9999 > f"])
def test_other_things_are_no_filter_file(make):
    shell(make)
    assert "not a filter file" in fails("inspect f", status=3)


def test_inspect_says_what_a_file_is():
    run("build -o f", range(5000))
    wanted = "format_version kind hash seed key_rule m k keys keys_exact capacity bits_set fill"
    wanted += " fpr_target fpr_now segments file_bytes state"
    assert set(wanted.split()) <= info("f").keys()
    assert info("f")["bits_set"] == int.from_bytes(content("f")[2 * PAGE :], "little").bit_count()
    for words in ("5,000 keys", "now, target 0.0001", "|▃", "not checked"):
        assert words in run("inspect f").replace("▄", "▃")


def test_users_text_stays_text():
    name = "a<b>&'\x1b[31m\udcff.bsf"
    run(f'build -o "{name}" --key int', [1])
    run(f'inspect "{name}" --svg picture.svg')
    texts = [node.text for node in ET.parse("picture.svg").iter() if node.text]
    assert r"a<b>&'\x1b[31m\xff.bsf" in texts
    assert '"file":"a<b>&\'\\u001b[31m\ufffd.bsf"' in run(f'verify --json "{name}"')
    message = fails(f'query "{name}"', "\x1b]0;" + "x" * 5000)
    assert "\x1b" not in message
    assert len(message) < 250


def test_every_command_has_help_with_an_example():
    names = re.findall(r"^  ([a-z]+)  ", run("--help"), re.MULTILINE)
    assert len(names) == 18
    for name in names:
        assert f"Example:\n  bitsieve {name}" in run(f"{name} --help")
    assert "false positive drops a new line" in " ".join(run("dedup -h").split())


def test_the_bare_command_lists_the_commands():
    assert shell("bitsieve 2>&1 > out || echo $?") == run("--help") + "2\n"
    assert content("out") == b""


@pytest.mark.parametrize("words", ["build -o f", "create f", "dedup f"])
def test_the_help_has_each_commands_own_defaults(words):
    run(words, ["key"])
    helped = " ".join(run(f"{words.split()[0]} --help").split())
    kind, rate, rule = (
        re.search(rf"--{name} \S+ .*?default ([\w-]+)", helped)[1]
        for name in ("kind", "fpr", "key")
    )
    made = info("f")
    assert (made["kind"], made["fpr_target"], made["key_rule"]) == (kind, float(rate), rule)


def test_mistakes_get_a_suggestion():
    assert "did you mean build?" in fails("biuld")
    assert "did you mean --capacity?" in fails("build --capasity=5")
    assert "choose from bloom" in fails("build -o f --kind blum")
    assert "usage: bitsieve compare A B" in fails("compare one")
    assert "at least 32 MiB" in fails("build -o f --memory 1M")


@pytest.mark.parametrize("key", ["-v", "--count", "--", "-e", "-h", "-"])
def test_an_options_value_may_look_like_an_option(key):
    run("build -o f", [key])
    for option in ("-e", "--expression", "-qe", "-e absent -e"):
        assert run(f"query f {option} {key}") == ("" if "q" in option else f"{key}\n")
