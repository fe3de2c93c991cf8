"""Every test runs in a folder of its own. $BITSIEVE is the command, in its build folder."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from support import BUILD

# A run in the background inherits an ignored SIGINT, and would pass that on to the command.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BUILD}:{os.environ['PATH']}")


@pytest.fixture
def small_disk(tmp_path):
    """Mounts a filesystem of a given size in bytes, and returns its folder."""
    folder = tmp_path / "disk"
    folder.mkdir()

    def mount(size):
        again = "remount," if os.path.ismount(folder) else ""
        done = subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"{again}size={size}", "tmpfs", folder],
            capture_output=True,
        )
        if done.returncode != 0:
            pytest.skip("cannot mount a small filesystem")
        return folder

    yield mount
    if os.path.ismount(folder):
        subprocess.run(["umount", folder], check=True)


@pytest.fixture
def memory_cap():
    """The words that run a command in a memory cgroup of 96 MiB."""
    from harness import memory_cap

    try:
        capping = memory_cap(96 << 20)
        prefix = capping.__enter__()
    except OSError:
        pytest.skip("cannot create a memory cgroup")
    yield prefix
    capping.__exit__(None, None, None)


@pytest.fixture(scope="session")
def numbers(tmp_path_factory):
    """A file of the integers from 1 to six million, whose hashes outgrow the least budget."""
    path = Path(tmp_path_factory.mktemp("input")) / "numbers.txt"
    subprocess.run(f"seq 6000000 > {path}", shell=True, check=True)
    return path


@pytest.fixture
def overlay(tmp_path):
    """Mounts the folder `lower` as in a container's image, and returns the mounted folder."""
    lower, upper, work, merged = (tmp_path / n for n in ("lower", "upper", "work", "merged"))
    for folder in (lower, upper, work, merged):
        folder.mkdir()

    def mount():
        options = f"lowerdir={lower},upperdir={upper},workdir={work}"
        if subprocess.run(["mount", "-t", "overlay", "-o", options, "overlay", merged]).returncode:
            pytest.skip("cannot mount an overlay")
        return merged

    yield mount
    if os.path.ismount(merged):
        subprocess.run(["umount", "--lazy", merged], check=True)
