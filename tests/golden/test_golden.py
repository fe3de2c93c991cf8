"""Holds the command, the golden files and format.md (by way of reader.py) to one another.

BITSIEVE names the command. BITSIEVE_UPDATE_GOLDEN=1 writes the golden files anew; users' files
look like the old ones, so a change in them needs a reason.
"""

import gzip
import json
import os

import pytest

import definitions
from golden_files import FILES, command_answers, golden, reader_answer, run
from reader import Filter
from samples import GOLDEN, OUT, words

BUILT = [name for name in GOLDEN if GOLDEN[name].steps]
each_golden = pytest.mark.parametrize("name", GOLDEN)


def make(name, directory):
    keys, steps = GOLDEN[name]
    (directory / "others").write_bytes(b"\n".join(keys.others[-150:]))
    for command, lines in steps:
        result = run(directory, command, lines)
        assert result.returncode == 0, result.stderr
    return (directory / "out").read_bytes()


@pytest.fixture(scope="module", autouse=True)
def update(tmp_path_factory):
    if os.environ.get("BITSIEVE_UPDATE_GOLDEN") == "1":
        for name in BUILT:
            data = make(name, tmp_path_factory.mktemp(name))
            (FILES / f"{name}.bsf.gz").write_bytes(gzip.compress(data, mtime=0))


@pytest.mark.parametrize("name", BUILT)
def test_command_builds_the_golden_bytes(name, tmp_path):
    assert make(name, tmp_path) == golden(name)


@each_golden
def test_command_reads_the_golden_file(name, tmp_path):
    members = GOLDEN[name].keys.members
    assert command_answers(tmp_path, golden(name), members) == [(key, "1") for key in members]
    assert run(tmp_path, "verify file").returncode == 0


def spelled_plainly(name):
    keys = GOLDEN[name].keys
    return [key for key in keys.members + keys.others if not key.startswith(b"@@")]


@each_golden
def test_reader_answers_as_the_command_does(name, tmp_path):
    file = Filter(golden(name))
    file.check()
    keys = spelled_plainly(name)
    expected = command_answers(tmp_path, golden(name), keys)
    assert [(key, reader_answer(file, key)) for key in keys] == expected


@each_golden
def test_reader_finds_the_same_id_notes_and_lists(name, tmp_path):
    file = Filter(golden(name))
    (tmp_path / "file").write_bytes(golden(name))
    found = json.loads(run(tmp_path, "inspect --json file").stdout)
    assert found["content_id"] == file.content_id()
    assert found["meta"] == {k.decode(): v.decode() for k, v in file.annotations(1)}
    lists = file.annotations(2)
    assert [[x["name"].encode(), x["keys_decimal"].encode()] for x in found["labels"]] == lists
    if lists:
        held = [key for key in spelled_plainly(name) if reader_answer(file, key) == "1"]
        names = [b",".join(lists[n][0] for n in file.lists(key)) for key in held]
        assert {b"-", b"-,others"} <= set(names)
        assert run(tmp_path, "which file", held).stdout.split(b"\n")[:-1] == [
            b"\t".join(pair) for pair in zip(names, held, strict=True)
        ]


def test_golden_files_cover_the_format():
    assert {path.name for path in FILES.iterdir()} == {f"{n}.bsf.gz" for n in GOLDEN}
    files = {name: Filter(golden(name)) for name in GOLDEN}
    assert {f.kind for f in files.values()} == set(definitions.KINDS.values())
    assert {f.rule for f in files.values()} == set(definitions.RULES.values())
    assert {f.hash for f in files.values()} == set(definitions.HASHES.values())
    assert {f.funnel for f in files.values()} == set(definitions.FUNNELS.values())
    assert len(files["merged"].segments) == 2
    assert all(files[name].segments[0].salt for name in ("bloom", "counting", "classic-salted"))
    forms = files["ranges-forms"]
    pages = [forms.data[at:][:4096] for at in range(8192, len(forms.data) - 4096, 4096)]
    assert {page[31 + 24 * i] for page in pages for i in range(page[0])} == {0, 1, 2}
    middle, high, low = files["bitmap-grown"].segments
    assert low.first < middle.first < high.first
    for name in ("bloom-rounds", "counting-rounds"):
        assert files[name].segments[0].k > 8
        assert files[name].segments[0].pages > 1
    for name in ("exceptions", "exceptions-int", "exceptions-utf16"):
        excepted = GOLDEN[name].keys.others[-150:]
        assert not any(map(files[name].contains, excepted))
        files[name].exceptions.clear()
        assert any(map(files[name].contains, excepted)), f"{name} needs none of its exceptions"
    for name in ("bloom", "static", "counting", "classic", "leveldb", "guava32", "dcso", "parquet"):
        assert any(map(files[name].contains, words(OUT))), f"{name} has no false positive"
