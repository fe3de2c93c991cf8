"""Notes, content ids, and the commands that use them."""

import gzip
import json
import lzma
import os

import pytest

from support import Running, attempt, content, fails, info, run, shell, wait_until, write

NOTES = {"from": "a=b, \x1b[31m<c>\n", "day": "é", "none": ""}
META = " ".join(f"--meta '{name}={value}'" for name, value in NOTES.items())


@pytest.mark.parametrize("kind", ["bloom", "counting", "bitmap", "tally", "ranges", "classic"])
def test_notes_are_kept_and_change_no_id(kind):
    options = f"--kind {kind}" + (" --hash dcso" if kind == "classic" else "")
    run(f"build {options} -o plain.bsf", [1, 2])
    run(f"build {options} {META} -o f.bsf", [1, 2])
    assert info("plain.bsf")["meta"] == {}
    assert info("plain.bsf")["content_id"] == info("f.bsf")["content_id"]
    if target := {"classic": "dcso", "bitmap": "roaring", "ranges": "roaring"}.get(kind):
        assert run(f"export --to {target} f.bsf -o -") == run(
            f"export --to {target} plain.bsf -o -"
        )
    run("add f.bsf", [2] if kind == "classic" else [100_000])
    run("install f.bsf g.bsf")
    assert info("g.bsf")["meta"] == NOTES
    assert "from=a=b, \\x1b[31m<c>\\x0a\n" in run("inspect g.bsf")


def test_a_merge_keeps_the_notes_that_all_inputs_have():
    run("build --meta team=x --meta day=1 -o a.bsf", [1])
    run("build --meta team=x --meta day=2 -o b.bsf", [2])
    run("merge -o c.bsf a.bsf b.bsf")
    assert info("c.bsf")["meta"] == {"team": "x"}
    for bad in ("x", "=1", "a=1 --meta a=2"):
        assert "--meta" in fails(f"build -o c.bsf --meta {bad}", [1])


def test_the_id_follows_the_answers():
    write("never", "2\n")
    write("a.txt", "1\n")
    write("b.txt", "1\n")
    ids = []
    for options in ("int", "text", "text --seed 1", "text --except never", "text --kind static"):
        for keys in ([1], [1, 3]):
            run(f"build --key {options} -o f.bsf", keys)
            ids.append(info("f.bsf")["content_id"])
    for name in "ab":
        run(f"build --labels --key text -o f.bsf {name}.txt")
        ids.append(info("f.bsf")["content_id"])
    assert len(set(ids)) == len(ids)
    run("build --capacity 5000 -o built.bsf", range(100))
    run("create --capacity 5000 added.bsf")
    with Running("add added.bsf") as writer:
        writer.send(range(100))
        wait_until(lambda: info("added.bsf")["state"] == "writing")
        assert info("added.bsf")["content_id"] is None
        assert "not sealed" in fails("install - f.bsf", content("added.bsf"))
        writer.finish()
    assert info("added.bsf")["content_id"] == info("built.bsf")["content_id"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_install_from_a_pipe_or_a_packed_file(pack):
    run("build --kind bitmap -o new.bsf", [1, 40_000_000])
    run("build --kind bitmap -o live.bsf", [5])
    old, new, wanted = content("live.bsf"), content("new.bsf"), info("new.bsf")["content_id"]
    assert wanted in fails(f"install --expect {16 * '0'} - live.bsf", pack(new))
    assert "16 hex digits" in fails("install --expect '' - live.bsf", pack(new))
    for broken in (new[:-1], new[:100], new + b"x", new[:-9] + b"x" + new[-8:], b"<html>"):
        fails("install - live.bsf", pack(broken), status=3)
    assert attempt("install - live.bsf", pack(new)[:-20])[0] in (2, 3)
    assert content("live.bsf") == old
    run(f"install --expect {wanted} - live.bsf", pack(new))
    write("download", pack(new))
    shell("bitsieve install download second.bsf; bitsieve install <(cat download) third.bsf")
    assert content("live.bsf") == content("second.bsf") == content("third.bsf") == new
    assert os.stat("live.bsf").st_blocks < 200


def test_inspect_gives_a_line_for_each_of_several_files():
    run("build -o a.bsf", [1, 2])
    run("build --kind ranges -o b.bsf", [1])
    write("c.bsf", "no filter")
    status, out, err = attempt("inspect a.bsf c.bsf b.bsf")
    assert (status, err.count("\n")) == (3, 1)
    assert out.splitlines()[1] == f"b.bsf: ranges, 1 key, 16 KiB, id {info('b.bsf')['content_id']}"
    a, c, b = map(json.loads, attempt("inspect --json a.bsf c.bsf b.bsf")[1].splitlines())
    assert (a, b, c["ok"]) == (info("a.bsf"), info("b.bsf"), False)


def test_verify_fails_a_rate_that_has_drifted():
    run("build --fpr 0.01 -o f.bsf", range(100_000))
    run("build --kind ranges -o exact.bsf", [1])
    run("verify --max-fpr 0.01 f.bsf")
    run("verify --max-fpr 0 exact.bsf")
    assert "above --max-fpr 0.001" in fails("verify --max-fpr 1e-3 exact.bsf f.bsf")
