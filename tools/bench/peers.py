"""The suites that set Bitsieve beside another program."""

import statistics
import sys
from pathlib import Path

from harness import expect, faster, generate, measure, peak_bytes, race, row, shell, within

HERE = Path(__file__).parent


def key_files() -> None:
    generate("keys.txt", "keygen lines 0 1e7")
    generate("half.txt", "keygen sample 2e7 1e7")


def lookups() -> None:
    """Batch and single lookups and inserts, beside Boost.Bloom."""
    ratios: dict[str, list[float]] = {}
    row("Keys", "Rate", "Work", "Ours, ns", "Boost, ns", "Two threads, ns", "Bare fetches, ns")
    for keys in ("1e5", "1e7", "2e8"):
        for rate in ("1e-2", "1e-4"):
            for label, numbers in measure(f"bench_bloom {keys} {rate}").items():
                row(keys, rate, label, *numbers)
                work = " ".join(label.split()[:2])
                for suffix, ours in zip(
                    ("", "", ", two threads", ", bare fetches"), numbers, strict=False
                ):
                    if ours is not numbers[1]:
                        ratios.setdefault(work + suffix, []).append(numbers[1] / ours)
    for work, each in ratios.items():
        peer = "not following" if "follow" in work else "Boost"
        row(work, f"{statistics.geometric_mean(each):.3g}x {peer}, geometric mean")


def one_key_files() -> None:
    shell("bitsieve build -o big.bsf --capacity 840M keys.txt")
    shell("head -n 300000 keys.txt | bitsieve build -o small.bsf --capacity 400K")


def command() -> None:
    """`build` and `query` beside DCSO bloom, and opening a large file."""
    key_files()
    faster(
        "build",
        *race(
            "bitsieve build -o k.bsf keys.txt",
            "bloom create -n 10000000 -p 0.0001 k.bloom < keys.txt",
        ),
    )
    faster(
        "query",
        *race(
            "bitsieve query k.bsf half.txt > /dev/null",
            "bloom check k.bloom < half.txt > /dev/null",
        ),
    )
    faster(
        "query, pipe to pipe",
        *race(
            "cat half.txt | bitsieve query k.bsf | cat > /dev/null",
            "cat half.txt | bloom check k.bloom | cat > /dev/null",
            rounds=3,
        ),
    )
    one_key_files()
    key = shell("head -n 1 keys.txt").strip()
    loops = (
        f"for i in {{1..100}}; do bitsieve query -q {name} -e {key}; done"
        for name in ("big.bsf", "small.bsf")
    )
    big, small = race(*loops)
    within("one key, 2 GiB against 1 MiB", 10 * big, 10 * small, unit="ms")


def sharing() -> None:
    """Writers and `dedup`."""
    key_files()
    results = measure("bench_sharing")
    faster(
        "reader beside a writer, against alone",
        results["reader"][0],
        results["reader"][1],
        unit="ns",
    )
    faster("two writers, against one", results["writers"][0], results["writers"][1], unit="ns")
    empty = "rm -f a.bsf; bitsieve create --capacity 10M a.bsf"
    empty += "; bloom create -n 10000000 -p 0.0001 a.bloom < /dev/null"
    faster(
        "add", *race("bitsieve add a.bsf keys.txt", "bloom insert a.bloom < keys.txt", before=empty)
    )
    one_key_files()
    loops = (
        f"for i in {{1..20}}; do bitsieve add {name} <<< $RANDOM-$RANDOM; done"
        for name in ("big.bsf", "small.bsf")
    )
    big, small = race(*loops)
    within("add one key, 2 GiB against 1 MiB", 50 * big, 50 * small, unit="ms")
    for name, what in (("half.txt", "79% distinct"), ("keys.txt", "all distinct")):
        both = (f"bitsieve dedup d.bsf {name} > /dev/null", f"awk '!s[$0]++' {name} > /dev/null")
        ours, awk = race(*both, before="rm -f d.bsf", rounds=3)
        faster(f"dedup, {what}", ours, awk)
        within("its memory", peak_bytes(both[0]) / 2**20, peak_bytes(both[1]) / 2**20, unit="MiB")


def duckdb(query: str) -> str:
    return f'duckdb -noheader -list -c "{query}"'


def exact() -> None:
    """The textbook jobs beside DuckDB, and dense sets beside CRoaring."""
    generate("access.log", "keygen log 16e6")
    log = "read_csv('access.log', delim=' ', header=false, all_varchar=true)"
    both = (
        "bitsieve top -n 10 -f 1 access.log",
        duckdb(f"select count(*) n, column0 from {log} group by 2 order by n desc, 2 limit 10"),
    )
    expect(shell(both[0]), shell(both[1]).replace("|", "\t"))
    faster("top", *race(*both, rounds=3))
    key_files()
    lines = "read_csv('keys.txt', header=false)"
    query = f"select count(*) n, column0 from {lines} group by 2 order by n desc, 2 limit 10"
    faster("top, all keys distinct", *race("bitsieve top keys.txt", duckdb(query), rounds=3))
    for seed in (1, 2):
        generate(f"r{seed}.txt", f"keygen random {seed} 1e8")
    one, two = (
        f"read_csv('r{seed}.txt', header=false, columns={{'v': 'UINTEGER'}})" for seed in (1, 2)
    )
    jobs = {
        "once": (
            "bitsieve build -o t.bsf --kind tally r1.txt && bitsieve list --times 1 t.bsf",
            f"select v from {one} group by v having count(*) = 1",
        ),
        "intersection": (
            "bitsieve build -o a.bsf --kind bitmap r1.txt"
            " && bitsieve build -o b.bsf --kind bitmap r2.txt"
            " && bitsieve merge --op intersect -o c.bsf a.bsf b.bsf && bitsieve list c.bsf",
            f"select v from {one} intersect select v from {two}",
        ),
    }
    for work, (ours, query) in jobs.items():
        theirs = duckdb(f"copy ({query}) to 'theirs.txt' (header false)")
        faster(work, *race(f"{ours} > ours.txt", theirs, before="rm -f [abct].bsf; sync", rounds=3))
        expect(shell("wc -lc < ours.txt"), shell("wc -lc < theirs.txt"))
    for bits in (26, 30):
        for label, (croaring, bitsieve) in measure(f"bench_peers roaring {bits}").items():
            faster(label, bitsieve, croaring, unit="ns" if "membership" in label else "ms")


def sparse() -> None:
    """The `ranges` kind beside CRoaring."""
    row("Values", "Below 2^", "In clusters of", "Bits a value", "Over the limit", "Over Roaring")
    shapes = [("1e5", 32, 1), ("1e5", 64, 1), *(("1e6", bits, 1) for bits in (21, 26, 32, 40, 64))]
    shapes += [("1e6", bits, cluster) for bits in (32, 64) for cluster in (10, 100, 3000, 50_000)]
    for count, bits, cluster in shapes:
        ours, limit, roaring = measure(f"bench_peers size {count} {bits} {cluster}")["bytes"]
        row(count, bits, cluster, 8 * ours / float(count), ours / limit, ours / roaring)
    for count in ("1e6", "1e8"):
        for bits in (32, 64):
            found = measure(f"bench_peers sparse {count} {bits} 1")
            row(f"{count} below 2^{bits}, over the limit", found["bytes"][0] / found["bytes"][1])
            faster("membership", *found["membership"], unit="ns")
            if "intersection" not in found:
                continue
            both, croaring, alone = found["intersection"]
            faster("intersection", both, croaring, unit="ms")
            faster("the same on one thread", alone, croaring, unit="ms")
    generate("ids.txt", "keygen random 1 1e7")
    build = "bitsieve build --kind ranges -o ids.bsf ids.txt"
    within(
        "add of one key, against the build",
        *race("echo 7 | bitsieve add ids.bsf", build, before=build, rounds=3),
    )


def inputs() -> None:
    """Blocklists, tables and archives."""
    key_files()
    generate("access.log", "keygen log 16e6")
    generate(
        "block.netset",
        "keygen random 3 30000 | "
        'awk \'{print int($1/2^24) "." int($1/2^16)%256 "." int($1/256)%256 ".0/24"}\'',
    )
    shell("bitsieve build -o block.bsf --key ip block.netset; bitsieve build -o k.bsf keys.txt")
    both = ("bitsieve query -f 1 block.bsf access.log", "grepcidr -x -f block.netset access.log")
    expect(shell(both[0] + " | cksum"), shell(both[1] + " | cksum"))
    faster(
        "query -f 1 of a log, against grepcidr",
        *race(*(f"{each} > /dev/null" for each in both), rounds=3),
    )
    generate("table.csv", "keygen table 2e7 6e6")
    generate("plain.txt", "keygen sample 2e7 $(($(wc -c < table.csv) / 33))")
    within(
        "--column",
        *race(
            "bitsieve query k.bsf --column email table.csv > /dev/null",
            "bitsieve query k.bsf plain.txt > /dev/null",
        ),
    )
    shell("bitsieve build -o f.bsf --key fold keys.txt")
    within(
        "fold, against text",
        *race("bitsieve query -c f.bsf half.txt", "bitsieve query -c k.bsf half.txt"),
    )
    for tool, suffix, lines in (
        ("gzip", "gz", "5e6"),
        ("zstd", "zst", "1e7"),
        ("xz -1", "xz", "2e6"),
    ):
        name = f"sample.{suffix}"
        generate(name, f"keygen sample 2e7 {lines} | {tool}")
        within(
            f"{suffix}, against its decompressor",
            *race(f"bitsieve query k.bsf {name} > /dev/null", f"{tool} -dc {name} > /dev/null"),
        )


def published() -> None:
    """JSON logs and domain lists."""
    generate("names.txt", "keygen names 1e7 1e6")
    generate("asked.txt", "keygen names 2e7 1e7")
    generate("events.json", "keygen events 2e7 3.7e6")
    shell("bitsieve build -o t.bsf --fpr 1e-9 names.txt")
    shell("bitsieve build -o d.bsf --key domain names.txt")
    join = (
        "select count(*) from read_ndjson('events.json', columns={dns: 'struct(rrname text)'}) "
        "where dns.rrname in (from read_csv('names.txt', header=false, columns={name: 'text'}))"
    )
    both = (
        "bitsieve query -c --json-field dns.rrname t.bsf events.json",
        f'duckdb -csv -noheader -c "{join}"',
    )
    expect(shell(both[0]), shell(both[1]))
    ours, duckdb = race(*both)
    faster("query --json-field, against DuckDB", ours, duckdb)
    faster(
        "the same, against jq -r alone",
        ours,
        *race("jq -r .dns.rrname events.json > /dev/null", rounds=1),
    )
    within(
        "domain, against text",
        *race(*(f"bitsieve query {name} asked.txt > /dev/null" for name in ("d.bsf", "t.bsf"))),
    )
    key_files()
    shell("bitsieve build -o k.bsf keys.txt")
    within(
        "the guard, against -f 0",
        *race(*(f"bitsieve query -c {each} k.bsf half.txt" for each in ("", "-f 0")), rounds=21),
    )


def foreign() -> None:
    """Imported and classic filters."""
    ours, leveldb = measure("bench_peers leveldb")["leveldb"]
    faster("LevelDB", ours, leveldb, unit="ns")
    guava = float(shell(f"java -cp /usr/share/java/guava.jar {HERE}/GuavaBench.java filter.guava"))
    shell("bitsieve import --from guava --funnel bytes filter.guava -o imported.bsf")
    faster("Guava", measure("bench_peers imported")["imported"][0], guava, unit="ns")
    ours, boost, bare = measure("bench_bloom classic")["classic"]
    faster("Boost's classic filter", ours, boost, unit="ns")
    within("against its bare fetches", ours, bare, unit="ns")


def python() -> None:
    print(shell(f"{sys.executable} {HERE}/bench_python.py"), end="")


def service() -> None:
    longest, verifying, calm = measure("bench_swap")["swap"]
    within("the longest lookup at a swap, against verifying", longest, verifying, unit="ms")
    row("the longest without a swap", f"{calm:.3g} ms")
    print(shell(f"{sys.executable} {HERE}/bench_service.py"), end="")


def spark() -> None:
    print(shell(f"{sys.executable} {HERE}/bench_spark.py"), end="")
