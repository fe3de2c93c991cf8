"""The suites for the `static` kind."""

import json
import statistics

from harness import evict, expect, faster, generate, measure, memory_cap, race, row, shell, within
from large import CAP, disk_bytes_read, output, step

BUILD = "bitsieve build --kind static"
# Each of binary fuse's allocations gets huge pages. The rates are those of its 8 and 16 bits.
FUSE = "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 bench_static"
FUSE_RATES = {8: 2**-8, 16: 2**-16}


def sizes() -> None:
    for keys in ("1e6", "1e7"):
        ratios = []
        for rate in range(2, 10):
            shell(f"keygen cycle 0 {keys} {keys} | {BUILD} --key int --fpr 1e-{rate} -o n.bsf")
            info = json.loads(shell("bitsieve inspect --json n.bsf"))
            ratios.append(f"{info['file_bytes'] / info['limit_bytes']:.3f}")
        row(f"size over the limit, {keys} keys, 1e-2 to 1e-9", *ratios)


def static() -> None:
    """Size, lookups and builds, beside Boost.Bloom and binary fuse."""
    sizes()
    ratios = []
    for keys in ("1e5", "1e7", "2e8"):
        for rate in ("1e-2", "1e-4"):
            ours, boost = measure(f"bench_static boost {keys} {rate}")["batch"]
            faster(f"batch, {keys} at {rate}, Boost", ours, boost, unit="ns")
            ratios.append(boost / ours)
    row("batch", f"{statistics.geometric_mean(ratios):.3g}x Boost, geometric mean")
    for bits, fpr in FUSE_RATES.items():
        batch, single, fuse = measure(f"{FUSE} fuse 2e8 {fpr}")["lookups"]
        faster(f"batch, 2e8, fuse {bits}", batch, fuse, unit="ns")
        faster(f"one key, 2e8, fuse {bits}", single, fuse, unit="ns")
        for keys in ("1e7", "1e8"):
            ours, fuse = measure(f"{FUSE} build {keys} {fpr}")["build"]
            faster(f"build, {keys}, fuse {bits}", ours, fuse, unit="ns")


def capped() -> None:
    """A file eight times the cap, and a billion digests under 256 MiB."""
    keys = 8 * 8 * CAP * 10 // 204
    generate("many.txt", f"keygen cycle 0 {keys} {keys}")
    with memory_cap(CAP) as cap:
        build = f"{BUILD} --key int --fpr 1e-6 many.txt -o"
        both = (f"{cap} {build} l0.bsf", f"{build} ample.bsf")
        within("build", *race(*both, before=evict("many.txt"), rounds=3))
    shell("cmp l0.bsf ample.bsf && rm l0.bsf ample.bsf many.txt")
    with memory_cap(2 * CAP) as cap:
        step("1e9 digests", f"keygen digests 0 1e9 | {cap} {BUILD} --key hex --fpr 1e-6 -o n.bsf")
        step("query 1e7, half present", f"keygen digests 995e6 1e7 | {cap} bitsieve query -c n.bsf")
        expect(5_000_000 <= int(output()) < 5_000_030, True)
    info = json.loads(shell("bitsieve inspect --json n.bsf"))
    row("file", f"{info['file_bytes'] / 2**30:.3f} GiB", info["file_bytes"] / info["limit_bytes"])
    key = shell("keygen digests 7 1").strip()
    shell(evict("n.bsf"))
    row("one key", f"reads {disk_bytes_read(f'bitsieve query n.bsf -e {key}') >> 10} KiB")
    shell("rm n.bsf")
