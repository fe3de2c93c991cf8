"""Every kind and operation on many shapes of input, beside the cost of moving their bytes."""

from pathlib import Path

from harness import evict, generate, race, row, shell

SIZES = ("1e6", "1e7")

# The generator of each input, with {n} lines, and its key rule.
INPUTS = {
    "33-byte lines": ("keygen lines 0 {n}", "text"),
    "short, sorted": ("seq $(printf %.0f {n})", "text"),
    "300-byte lines": ("keygen lines 0 {n} | paste -d '' - - - - - - - - -", "text"),
    "100 keys repeated": ("keygen sample 100 {n}", "text"),
    "skewed": ("keygen log {n} | cut -d ' ' -f 1", "text"),
    "accented": ("keygen lines 0 {n} | sed 's/@/é@/'", "text"),
    "Cyrillic capitals": ("keygen random 4 {n} | sed 's/^/Привет/'", "fold"),
    "digests": ("keygen lines 0 {n} | cut -c 1-16 | tr g-p 0-9 | sed 's/.*/&&:7/'", "hex"),
    "addresses": ("keygen log {n} | cut -d ' ' -f 1", "ip"),
    "sorted integers": ("seq $(printf %.0f {n})", "int"),
    "random integers": ("keygen random 5 {n}", "int"),
}

KINDS = {"int": ("bloom", "bitmap", "tally", "ranges"), "ip": ("bloom", "ranges")}


def time_at_each_size(work: str, command: str, baseline: str, before: str = ":") -> None:
    """{n} in the commands stands for the size."""
    results = [
        race(
            *(each.replace("{n}", n) + " > /dev/null" for each in (command, baseline)),
            before=before.replace("{n}", n),
            rounds=3,
        )
        for n in SIZES
    ]
    (small, _), (ours, plain) = results
    row(work, f"{ours:.3g} s", f"{ours / plain:.2g}x the baseline", f"{ours / small:.2g}x a tenth")


def copying(*names: str, to: str = "") -> str:
    """Read some files and count their lines, then write and sync a copy of one."""
    write = f" && dd if={to} of=copy.bin bs=2M conv=fsync status=none" if to else ""
    return f"cat {' '.join(names)} | wc -l{write}"


def sweep_kind(name: str, rule: str, kind: str, thorough: bool) -> None:
    label = f"{kind}, {name}"
    keys, file = "in{n}.txt", "f{n}.bsf"
    options = f"--kind {kind} --key {rule}"
    time_at_each_size(
        f"build {label}", f"bitsieve build {options} -o {file} {keys}", copying(keys, to=file)
    )
    time_at_each_size(f"query {label}", f"bitsieve query {file} {keys}", copying(keys, file))
    if not thorough:
        return
    time_at_each_size(
        f"query {label}, cold, from a pipe",
        f"cat {keys} | bitsieve query {file}",
        copying(keys, file),
        evict(keys, file),
    )
    time_at_each_size(f"verify {label}", f"bitsieve verify {file}", copying(file))
    time_at_each_size(f"compare {label}", f"bitsieve compare {file} {file}", copying(file, file))
    time_at_each_size(
        f"intersect {label}",
        f"bitsieve merge --op intersect -o m.bsf {file} {file} 2>&1",
        copying(file, to=file),
        "rm -f m.bsf",
    )
    if kind in ("bitmap", "tally", "ranges"):
        time_at_each_size(f"list {label}", f"bitsieve list {file}", copying(keys, file))
    empty = f"rm -f w.bsf; bitsieve create --like {file} w.bsf"
    time_at_each_size(f"add {label}", f"bitsieve add w.bsf {keys}", copying(keys, to=file), empty)
    if kind in ("counting", "bitmap"):
        time_at_each_size(
            f"remove {label}",
            f"bitsieve remove w.bsf {keys}",
            copying(keys, to=file),
            f"cp {file} w.bsf; sync",
        )


def sweep() -> None:
    for name, (generator, rule) in INPUTS.items():
        for n in SIZES:
            Path(f"in{n}.txt").unlink(missing_ok=True)
            generate(f"in{n}.txt", f"({generator.replace('{n}', n)})")
        first = name == "33-byte lines"
        for kind in ("bloom", "classic", "counting") if first else KINDS.get(rule, ("bloom",)):
            sweep_kind(name, rule, kind, first or (name == "random integers" and kind != "bloom"))
        time_at_each_size(
            f"top, {name}", f"bitsieve top --key {rule} in{{n}}.txt", copying("in{n}.txt")
        )
    generate("half.txt", "keygen sample 2e7 1e7")
    for i in range(20):
        shell(f"keygen lines {i * 500_000} {500_000 - 2000 * i} | bitsieve build -o part{i}.bsf")
    shell("bitsieve merge --fpr 0.01 -o twenty.bsf part*.bsf 2>&1")
    shell("keygen lines 0 1e7 | bitsieve build -o one.bsf")
    twenty, one = race(
        "bitsieve query -c twenty.bsf half.txt", "bitsieve query -c one.bsf half.txt"
    )
    row("query, twenty segments", f"{twenty:.3g} s", f"{twenty / one:.2g}x one segment")
