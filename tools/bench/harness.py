"""Timing whole processes, and printing the results as Markdown rows."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def shell(command: str) -> str:
    """Run a pipeline in which every part must succeed, and return what it prints."""
    arguments = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(arguments, check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds(command: str) -> float:
    start = time.perf_counter()
    shell(command)
    return time.perf_counter() - start


def race(*commands: str, before: str = ":", rounds: int = 5) -> list[float]:
    """The median seconds of each command. They take turns, each after `before`."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, times, strict=True):
            shell(before)
            taken.append(seconds(command))
    return [statistics.median(taken) for taken in times]


def measure(program: str) -> dict[str, list[float]]:
    """The results of one of the in-process benchmarks."""
    lines = (line.split("\t") for line in shell(program).splitlines())
    return {label: [float(number) for number in numbers] for label, *numbers in lines}


def peak_bytes(command: str) -> int:
    """The largest resident size among the processes of a command."""
    process = subprocess.Popen(["bash", "-o", "pipefail", "-c", command])
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return usage.ru_maxrss * 1024


def generate(name: str, command: str) -> None:
    """Make an input file, unless an earlier suite has."""
    if not Path(name).exists():
        shell(f"{command} > {name}.part 2> /dev/null && mv {name}.part {name} && sync {name}")


def evict(*names: str) -> str:
    """A command that drops files from the page cache."""
    return "; ".join(f"dd if={name} iflag=nocache count=0 status=none" for name in names)


def expect(found: object, wanted: object) -> None:
    if found != wanted:
        raise RuntimeError(f"wrong answer: {found!r}, not {wanted!r}")


def row(*cells: object) -> None:
    texts = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def faster(work: str, ours: float, peer: float, *, unit: str = "s") -> None:
    row(work, f"{ours:.3g} {unit}", f"{peer:.3g} {unit}", f"{peer / ours:.3g}x as fast")


def within(work: str, ours: float, baseline: float, *, unit: str = "s") -> None:
    row(work, f"{ours:.3g} {unit}", f"{baseline:.3g} {unit}", f"takes {ours / baseline:.3g}x")


@contextmanager
def memory_cap(limit: int) -> Iterator[str]:
    """A child of this process's memory cgroup. Yields a prefix that runs a command in it."""
    groups = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    paths = {controllers: path for _, controllers, path in groups}
    first_version = "memory" in paths
    own = (
        f"/sys/fs/cgroup/memory{paths['memory']}" if first_version else f"/sys/fs/cgroup{paths['']}"
    )
    child = Path(own) / f"bitsieve-{os.getpid()}"
    child.mkdir()
    try:
        (child / ("memory.limit_in_bytes" if first_version else "memory.max")).write_text(
            str(limit)
        )
        yield f"""sh -c 'echo $$ > {child}/cgroup.procs && exec "$@"' -"""
    finally:
        child.rmdir()
