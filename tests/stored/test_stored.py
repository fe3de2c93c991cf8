"""Files that releases made keep opening, whole."""

import shutil
import tarfile
from pathlib import Path

import pytest

from support import attempt, content, count, info, run, shell

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


def names_in(archive):
    with tarfile.open(archive) as files:
        return [Path(name).stem for name in files.getnames() if name.endswith(".bsf")]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    for archive in ARCHIVES:
        (folder / archive.name).mkdir()
        shell(f"tar -xf {archive} -C {folder / archive.name}")
    return folder


@pytest.fixture(params=[f"{each.name}/{name}" for each in ARCHIVES for name in names_in(each)])
def stored(request, unpacked):
    for part in ("bsf", "keys", "answers", "members"):
        shutil.copy(unpacked / f"{request.param}.{part}", part)


pytestmark = pytest.mark.usefixtures("stored")


def answers(name):
    return attempt(f"query --answers --skip-bad {name} keys")[1].split()


def assert_holds_its_members(name):
    assert attempt(f"query -v {name} members") == (1, "", "")
    assert "sealed" in run(f"verify {name}")


def test_it_verifies_and_answers_as_it_did():
    assert "ok" in run("verify bsf")
    assert answers("bsf") == content("answers").decode().split()
    assert attempt("query -v bsf members") == (1, "", "")


def test_it_takes_a_key():
    before = info("bsf")
    key = "10.0.255.254\n" if before["key_rule"] == "ip" else "123454\n"
    status, _, message = attempt("add bsf", key)
    if status == 0:
        assert count("bsf", key) == 1
    else:
        # One that was sized for its keys has no room, and cannot grow.
        assert (before["kind"], before["keys"]) == ("classic", before["capacity"])
        assert "at capacity" in message
    assert_holds_its_members("bsf")


def test_it_merges():
    before = info("bsf")
    if before["kind"] == "bloom":
        rule, seed = before["key_rule"], before["seed"]
        form = "10.0.{}.{}" if rule == "ip" else "1{:03}{:04}"
        keys = [form.format(*divmod(i, 256)) for i in range(9000)]
        # Unless it has to state a seed, this one gets a salt.
        run(f"build -o other --kind bloom --key {rule}" + (f" --seed {seed}" if seed else ""), keys)
        run("merge -o wider bsf other")
        assert count("wider", keys) == len(keys)
        assert_holds_its_members("wider")
    run("merge -o copy bsf" if before["kind"] == "counting" else "merge -o copy bsf bsf")
    assert answers("copy") == answers("bsf")
    assert_holds_its_members("copy")
