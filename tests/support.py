"""Running the command from the tests."""

import json
import os
import select
import shlex
import subprocess
import time
from pathlib import Path

COMMAND = Path(os.environ["BITSIEVE"]).resolve()
BUILD = COMMAND.parent
ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests/cli/inputs"
PAGE = 4096
BUDGET = "--memory 32M"
MOST_KIB = 64 << 10


def lines(keys):
    return "".join(f"{key}\n" for key in keys)


def as_bytes(text):
    if not isinstance(text, str | bytes):
        text = lines(text)
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def write(name, text):
    Path(name).write_bytes(as_bytes(text))


def preloading(name, **settings):
    """The environment that puts one of the tests' libraries before the system's."""
    return os.environ | settings | {"LD_PRELOAD": str(BUILD / f"tests/lib{name}.so")}


def attempt(words, stdin=b"", fail=None):
    """Returns the exit status, standard output and standard error. `fail`: see failing_calls.cc."""
    done = subprocess.run(
        [COMMAND, *shlex.split(words)],
        input=as_bytes(stdin),
        capture_output=True,
        timeout=300,
        env=preloading("failing_calls", FAIL=fail) if fail else None,
    )
    return done.returncode, done.stdout.decode(errors="surrogateescape"), done.stderr.decode()


def run(words, stdin=b"", status=0):
    found, out, err = attempt(words, stdin)
    assert found == status, err
    return out


def fails(words, stdin=b"", status=2, fail=None):
    """Returns the message, which must be one line."""
    found, _, err = attempt(words, stdin, fail)
    assert found == status, err
    assert err.startswith("bitsieve: ")
    assert err.count("\n") == 1
    return err


def shell(script):
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def info(name):
    return json.loads(run(f"inspect --json {name}"))


def count(name, keys, options=""):
    """How many of the keys are present."""
    status, out, err = attempt(f"query -c {options} {name}", keys)
    assert status == (1 if out == "0\n" else 0), err
    return int(out)


def content(name):
    return Path(name).read_bytes()


def overwrite(name, offset, data):
    with open(name, "r+b") as file:
        file.seek(offset)
        file.write(data)


def peak_kib(words, feed=":"):
    """GNU time, since a child of this process would inherit its peak. The output goes to `out`."""
    shell(f"{feed} | /usr/bin/time -o peak -f %M bitsieve {words} > out")
    return int(content("peak"))


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.005)


class Running:
    """The command as a co-process."""

    def __init__(self, words):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            [COMMAND, *shlex.split(words)], stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0
        )

    def send(self, text):
        os.write(self.process.stdin.fileno(), as_bytes(text))

    def ask(self, text):
        """Sends some text and returns the next line, while standard input stays open."""
        self.send(text)
        assert select.select([self.process.stdout], [], [], 60)[0], "no answer"
        return self.process.stdout.readline().decode()

    def finish(self):
        _, err = self.process.communicate(timeout=60)
        return self.process.returncode, err.decode()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.__exit__(*exception)
