"""The suites for files and inputs beyond memory. They need root, for a memory cgroup."""

import json
import re
import time
from pathlib import Path

from harness import (
    evict,
    expect,
    generate,
    memory_cap,
    peak_bytes,
    race,
    row,
    seconds,
    shell,
    within,
)

CAP = 128 << 20
KEYS = 418_000_000  # Their filter is eight times the cap.


def disk_bytes_read(command: str) -> int:
    counters = shell(f"{command} > /dev/null; cat /proc/$$/io")
    return int(re.findall(r"^read_bytes: (\d+)", counters, re.MULTILINE)[0])


def capped() -> None:
    """Each command under a cap that covers the page cache, on evicted files."""
    generate("all.txt", f"keygen cycle 0 {KEYS} {KEYS}")
    generate("probe.txt", f"keygen cycle {KEYS - 50_000_000} 1e8 1e8")
    with memory_cap(CAP) as cap:
        build = "bitsieve build --key int all.txt -o"
        within(
            "build",
            *race(f"{cap} {build} l0.bsf", f"{build} ample.bsf", before=evict("all.txt"), rounds=3),
        )
        shell("cmp l0.bsf ample.bsf && rm ample.bsf")
        cold = evict("l0.bsf", "probe.txt")
        for work, query in (
            ("query", "{} bitsieve query l0.bsf probe.txt"),
            ("query from a pipe", "cat probe.txt | {} bitsieve query l0.bsf"),
        ):
            within(
                work,
                *race(
                    query.format(cap) + " > /dev/null",
                    query.format("") + " > /dev/null",
                    before=cold,
                    rounds=3,
                ),
            )
        expect(
            shell(f"{cap} bitsieve query -c l0.bsf probe.txt"),
            shell("bitsieve query -c l0.bsf probe.txt"),
        )
        within(
            "verify",
            *race(
                f"{cap} bitsieve verify l0.bsf",
                f"{cap} dd if=l0.bsf of=/dev/null bs=2M status=none",
                before=cold,
            ),
        )
        shards = [f"s{i}.bsf" for i in range(4)]
        for i, shard in enumerate(shards):
            shell(f"keygen cycle {i}e8 2e7 2e7 | bitsieve build --like l0.bsf -o {shard}")
        plain = [f"{cap} dd if={shard} of=/dev/null bs=2M status=none" for shard in shards[1:]]
        plain.append(f"{cap} dd if=s0.bsf of=copy.bin bs=2M conv=fsync status=none")
        merge = f"{cap} bitsieve merge -o m.bsf {' '.join(shards)} 2> /dev/null"
        within(
            "merge",
            *race(
                merge,
                " && ".join(plain),
                before=f"rm -f m.bsf copy.bin; sync; {evict(*shards)}",
                rounds=3,
            ),
        )
        shell(cold)
        share = disk_bytes_read("bitsieve inspect l0.bsf") / Path("l0.bsf").stat().st_size
        row("inspect", f"reads {share:.2%} of the file")
        shell(cold)
        row("one key", f"reads {disk_bytes_read('bitsieve query l0.bsf -e 0') >> 10} KiB")
        shell(cold)
        row("add of 1e8 keys", f"{seconds(f'{cap} bitsieve add s0.bsf probe.txt'):.3g} s")
    shell("rm -f l0.bsf s?.bsf m.bsf copy.bin all.txt probe.txt")


def capped_dedup() -> None:
    """Of 1e8 lines, half of which the filter of `capped` has seen."""
    shell(f"keygen cycle 0 {KEYS} {KEYS} | bitsieve build --key int -o seen.bsf")
    generate("probe.txt", f"keygen cycle {KEYS - 50_000_000} 1e8 1e8")
    dedup = "{} bitsieve dedup d.bsf probe.txt | wc -l > {}"
    fresh = f"rm -f d.bsf; cp seen.bsf d.bsf; sync; {evict('d.bsf', 'probe.txt')}"
    with memory_cap(CAP) as cap:
        both = (dedup.format(cap, "capped.count"), dedup.format("", "ample.count"))
        within("dedup", *race(*both, before=fresh, rounds=3))
    # False positives hold back a few lines.
    for count in shell("cat capped.count ample.count").split():
        expect(49_900_000 < int(count) <= 50_000_000, True)
    shell("rm -f seen.bsf d.bsf capped.count ample.count probe.txt")


def scaling() -> None:
    """The time a key from 1e7 to 1e9 keys, from a pipe, with ample memory and under the cap."""
    with memory_cap(CAP) as cap:
        for keys in (10**7, 10**8, 10**9):
            paces = []
            for prefix in ("", cap):
                build = f"keygen cycle 0 {keys} {keys} | {prefix} bitsieve build --key int -o n.bsf"
                paces.append(
                    race(build, before="rm -f n.bsf; sync", rounds=1 if keys > 10**8 else 3)[0]
                    * 1e9
                    / keys
                )
            row(f"{keys:.0e} keys", *(f"{pace:.3g} ns" for pace in paces))
    shell("rm n.bsf")


def step(work: str, command: str) -> None:
    """Time one command, whose output goes to out.txt."""
    start = time.perf_counter()
    peak = peak_bytes(f"{command} > out.txt")
    row(work, f"{time.perf_counter() - start:.3g} s", f"{peak >> 20} MiB")


def output() -> str:
    return Path("out.txt").read_text()


def beyond_ram() -> None:
    """A filter larger than the machine's memory, with no cap."""
    step("build", "keygen cycle 0 1e9 1e9 | bitsieve build --key int --capacity 1.1e10 -o huge.bsf")
    step("verify", "bitsieve verify huge.bsf")
    step("query 1e7 keys, half present", "keygen cycle 995e6 1e7 1e7 | bitsieve query -c huge.bsf")
    expect(output(), "5000000\n")
    shell(evict("huge.bsf"))
    step("query 100 keys", "keygen cycle 0 100 100 | bitsieve query -c huge.bsf")
    expect(output(), "100\n")
    step("inspect", "bitsieve inspect --json huge.bsf")
    info = json.loads(output())
    expect(info["keys"], 10**9)
    row("file", f"{info['file_bytes'] / 2**30:.3g} GiB")
    shell("rm huge.bsf")


def problems() -> None:
    """The four textbook problems at full size under 1.5 GiB, with answers known beforehand."""
    with memory_cap(1536 << 20) as cap:
        ours = f"{cap} bitsieve"
        build = f"{ours} build --range 0..4294967295"
        step("1: build from 4e9", f"keygen cycle 0 4e9 4e9 | {build} --kind bitmap -o p1.bsf")
        step("1: query 1e8", f"keygen cycle 3.97e9 1e8 1e8 | {ours} query -c p1.bsf")
        expect(output(), "30000000\n")
        step(
            "2: build from 1e10",
            "(keygen cycle 0 4e9 9.999e9; keygen cycle 4e9 1e6 1e6)"
            f" | {build} --kind tally -o p2.bsf",
        )
        step("2: list once", f"{ours} list --times 1 p2.bsf")
        expect(shell("cksum < out.txt"), shell("keygen cycle 4e9 1e6 1e6 | sort -n | cksum"))
        step("2: list at most twice", f"{ours} list --times 1-2 p2.bsf | wc -l")
        expect(output(), "2002000000\n")
        step("3: build from 1e10", f"keygen cycle 0 3e9 1e10 | {build} --kind bitmap -o p3a.bsf")
        step(
            "3: build from 1e10",
            f"keygen cycle 2.99e9 1.2e9 1e10 | {build} --kind bitmap -o p3b.bsf",
        )
        step(
            "3: intersect and list",
            f"{ours} merge --op intersect -o p3.bsf p3a.bsf p3b.bsf && {ours} list p3.bsf",
        )
        expect(shell("cksum < out.txt"), shell("keygen cycle 2.99e9 1e7 1e7 | sort -n | cksum"))
        step("4: top of 100 GB", f"keygen log 1.06e9 2> known.txt | {ours} top -n 10 -f 1")
        expect(output(), Path("known.txt").read_text())
    print(shell("du -m p?*.bsf; rm p?*.bsf"), end="")
