"""What a command may replace, and what the new file keeps of the old."""

import os
import shutil
import tempfile

import pytest

from support import COMMAND, content, count, fails, info, run, shell, write


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        ("build -o f", "text"),
        ("build -o f --like g", "text"),
        ("build -o f --kind bitmap", "int"),
        ("install g f", "text"),
        ("merge -o f g", "text"),
        ("import --from leveldb -o f g.leveldb", "bytes"),
    ],
)
def test_a_replacement_changes_the_key_rule_only_when_told_to(words, rule):
    run("build -o f --key hex", ["ABCD"])
    run("build -o g", ["x"])
    shell(
        "echo x | bitsieve build --hash leveldb -o h; bitsieve export --to leveldb h -o g.leveldb"
    )
    old = content("f")
    assert f"--key {rule}" in fails(words, [1234])
    if not words.startswith("build"):
        assert "--key fold" in fails(f"{words} --key fold")
    assert content("f") == old
    run(f"{words} --key {rule}", [1234])
    assert info("f")["key_rule"] == rule
    run(words, [1234])


@pytest.mark.parametrize(
    ("format_", "shape", "stranger"),
    [
        ("leveldb", "--hash leveldb --bits-per-key 15", b"a picture, or anything else\x06"),
        ("leveldb", "--hash leveldb --probes 10", b"\x01\x02 more than eight bytes\x0a"),
        ("roaring", "--kind bitmap", b";0 is how this text starts\n"),
        ("roaring64", "--kind bitmap", b"twelve bytes;0 and then more text\n"),
        (
            "parquet",
            "--hash parquet",
            b"\x15\x40\x1c\x1c\0\0\x1c\x1c\0\0\x1c\x1c\0\0\0" + bytes(99),
        ),
        ("guava", "--hash guava", b"\1\1\0\0\0\1 and a tail that is too long"),
        ("dcso", "--hash dcso", b"\1" + bytes(60)),
    ],
)
def test_an_export_replaces_only_what_it_is_sure_of(format_, shape, stranger):
    export = f"export --to {format_} f -o out"
    run(f"build -o f {shape}", range(100))
    write("out", stranger)
    assert "--force" in fails(export)
    assert content("out") == stranger
    run(f"{export} --force")
    run(f"build -o f {shape}", range(200))
    run(export)
    shell(f"bitsieve export --to {format_} f -o - | cmp - out")
    write("out", stranger)
    assert "--force" in fails(export)


@pytest.mark.parametrize("stranger", ["<?xml version='1.0'?><config/>", "<svg><circle/></svg>"])
def test_a_picture_replaces_only_an_earlier_one(stranger):
    run("build -o f", [1])
    for _ in range(2):
        run("inspect f --svg ours")
    write("theirs", stranger)
    assert "stays" in fails("inspect f --svg theirs")
    assert content("theirs").decode() == stranger


@pytest.mark.parametrize(
    "words", ["build -o d/f --kind ranges", "add d/f", "merge -o d/f d/f", "install d/f d/f"]
)
@pytest.mark.parametrize(
    "access", ["chmod 600 d/f; setfacl -m u:nobody:r d/f", "setfacl -d -m u:nobody:r d"]
)
def test_a_replacement_keeps_who_may_read(words, access):
    shell(f"mkdir d; echo 1 | bitsieve build --kind ranges -o d/f; {access}")
    before = shell("getfacl d/f")
    run(words, [2])
    assert shell("getfacl d/f") == before


@pytest.fixture
def as_nobody(monkeypatch):
    """Moves to a folder that another user can reach, and returns the command as that user's."""
    if os.geteuid() != 0:
        pytest.skip("only root can be another user")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        monkeypatch.chdir(folder)
        shutil.copy(COMMAND, "command")
        yield "setpriv --reuid=65534 --regid=65534 --clear-groups ./command"


def test_a_folder_that_cannot_be_listed_takes_a_file(as_nobody):
    shell(f"mkdir -m 733 d; for key in a b; do echo $key | {as_nobody} build -o d/f; done")
    assert count("d/f", ["a", "b"]) == 1


def test_a_groups_access_never_passes_to_another_group(as_nobody):
    shell("echo a | bitsieve build -o f; chown nobody:root f; chmod 640 f")
    assert "group" in shell(f"echo b | {as_nobody} build -o f 2>&1 || :")
    assert count("f", ["a"]) == 1
    shell(f"chmod 644 f; echo b | {as_nobody} build -o f")
    assert count("f", ["b"]) == 1
