"""The golden files, and what the command and reader.py answer for a file."""

import functools
import gzip
import os
import subprocess
from pathlib import Path

FILES = Path(__file__).resolve().parent / "files"


def run(directory, command, keys=()):
    return subprocess.run(
        [os.path.abspath(os.environ["BITSIEVE"]), *command.split(), "--threads", "1"],
        input=b"".join(key + b"\n" for key in keys),
        cwd=directory,
        capture_output=True,
        timeout=30,
        check=False,
    )


@functools.cache
def golden(name):
    return gzip.decompress((FILES / f"{name}.bsf.gz").read_bytes())


def command_answers(directory, data, keys):
    (directory / "file").write_bytes(data)
    result = run(directory, "query --answers --skip-bad file", keys)
    assert result.returncode in (0, 1), result.stderr
    return list(zip(keys, result.stdout.decode().split(), strict=True))


def reader_answer(file, key):
    try:
        return "1" if file.contains(key) else "0"
    except ValueError:
        return "?"
