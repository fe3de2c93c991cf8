"""Which of many lists, or of many files, hold a key."""

import random
import sys
from ipaddress import IPv4Address
from pathlib import Path

from harness import expect, faster, generate, race, row, shell, within
from peers import key_files


def address_lists() -> None:
    """As FireHOL's: a few long lists and many short ones, which overlap, and a few wide blocks."""
    if Path("lists").exists():
        return
    Path("lists").mkdir()
    rng = random.Random(1)
    pool = [rng.getrandbits(32) for _ in range(1_000_000)]
    for i in range(400):
        chosen = sorted(
            {pool[int(len(pool) * rng.random() ** 2)] for _ in range(300_000 // (i + 1))}
        )
        bits = 8 if i % 10 == 3 else 0
        entries = [f"{IPv4Address(a >> bits << bits)}{'/24' if bits else ''}" for a in chosen]
        if i % 100 == 50:
            entries += [f"{first}.0.0.0/8" for first in (0, 10, 127, *range(224, 256))]
        Path(f"lists/list{i}.netset").write_text(f"# list {i}\n" + "\n".join(entries) + "\n")


def which() -> None:
    address_lists()
    generate("access.log", "keygen log 16e6")
    build = "bitsieve build --key ip --labels -o threats.bsf lists/*.netset"
    shell(f"{build}; bitsieve build --key ip -o union.bsf lists/*.netset")
    ours = "bitsieve which threats.bsf -f 1 -i access.log"
    union = "bitsieve query union.bsf -f 1 access.log"
    peer = f"{sys.executable} {Path(__file__).with_name('which_pytricia.py')} access.log lists/*"
    expect(shell(f"{ours} | cksum"), shell(f"{peer} | cksum"))
    row("lines selected", shell(f"{union} -c").strip())
    within("400 lists, against their union", *race(f"{ours} > /dev/null", f"{union} > /dev/null"))
    faster(
        "with the build, against pytricia",
        *race(f"{build}; {ours} > /dev/null", f"{peer} > /dev/null", rounds=3),
    )
    key_files()
    shell("""
        mkdir -p days; head -n 5000000 keys.txt | split -d -a 3 -l 10000 - days/ || true
        for day in days/???; do bitsieve build -o $day.bsf $day; done
        head -n 1000000 half.txt > some.txt
    """)
    key = shell("head -n 1 days/000").strip()
    repeat = "for i in {1..50}; do bitsieve"
    many, one = race(
        f"{repeat} which days/*.bsf -e {key}; done", f"{repeat} query days/000.bsf -e {key}; done"
    )
    within("one key in 500 files, against one", 20 * many, 20 * one, unit="ms")
    faster(
        "1M keys in 100 files, against 100 queries",
        *race(
            "bitsieve which days/0??.bsf -i some.txt > /dev/null",
            "for day in days/0??.bsf; do bitsieve query $day some.txt; done > /dev/null",
        ),
    )
