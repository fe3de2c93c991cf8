"""The keys of the golden files, and the commands that make each file."""

import ipaddress
import uuid
from collections import namedtuple

import definitions
from definitions import xxh3


def noise(i):
    """A u64 that, unlike those of `random`, is the same in every release of Python."""
    return xxh3(b"%d" % i)


def encoded(keys):
    return [str(key).encode() for key in keys]


def words(numbers):
    return encoded(f"{'kKéЖ語😀'[i % 6]}{noise(i):x}" for i in numbers)


def integers(numbers, bits):
    return encoded(noise(i) % (3 << bits - 1) - (1 << bits - 1) for i in numbers)


def addresses(numbers):
    values = (noise(i) * noise(-i) if i % 2 else noise(i) >> 32 for i in numbers)
    return encoded(map(ipaddress.ip_address, values))


def digests(numbers):
    return encoded(f"{noise(i):016X}" for i in numbers)


def near(keys, parse=int):
    return encoded(parse(key.decode()) + d for key in keys for d in (-1, 1))


# `others` are more to look up: absent keys, other spellings of members, and what is no key.
Keys = namedtuple("Keys", "members others")
IN, OUT = range(1, 301), range(1000, 3000)
SPELLINGS = encoded(
    ["cafe\u0301", "CAFÉ", "STRASSE", "οδοσ", "ΟΔΟΣ", "FIN", "fin", "\u212b", "\u1112\u1161\u11ab"]
    + ["\u03b1\u0345\u0301", "\u0386\u0399", "i\u0307", "", " \u3000"]
    + [f"{c}café{c}" for c in definitions.TRIMMED + "\x1c\x1f\u180e\u200b" if c not in "\r\n"]
) + [b"\xff", b"\xc0\xaf", b"\xed\xa0\x80", b"a\0b"]
PROSE = encoded(["café", "Straße", "οδος", "ﬁn", "Å", "한", "\u1fb4", "İ", "two words"])
TEXT = Keys(
    PROSE + encoded("x" * (n % 2) + "é" * (n // 2) for n in range(1, 34)) + words(IN),
    SPELLINGS + words(OUT),
)
# High bytes at every length reach each tail of each hash, and show a sign extension.
BYTES = Keys(
    [bytes(range(255, 255 - n, -1)) for n in range(34)] + [b"\0", b" a "] + PROSE + words(IN),
    [b"a", b"\0\0"] + SPELLINGS + words(OUT),
)
EDGES = [0, 1, -1, 42, -(2**31), 2**31, 2**32 - 1]
WIDE_EDGES = [-(2**31) - 1, 2**32, -(2**63), 2**63 - 1, 2**63, 2**64 - 1]
NO_INTEGERS = encoded([-(2**63) - 1, 2**64, "", "x"])
INT64 = Keys(
    encoded(EDGES + WIDE_EDGES) + integers(IN, 64),
    NO_INTEGERS + near(encoded(EDGES + WIDE_EDGES)) + integers(OUT, 64),
)
INT32 = Keys(encoded(EDGES) + integers(IN, 32), encoded(WIDE_EDGES) + integers(OUT, 32))
SMALL = encoded([-32768, -1, 0, 32767, 32768, 65535]) + integers(IN, 16)
# Repeats reach each value of a tally's cell.
DENSE = Keys(SMALL + SMALL[:200] + SMALL[:100], near(SMALL) + INT64.members + integers(OUT, 17))
RUNS = Keys(INT64.members + encoded(range(-9, 9)), near(INT64.members) + INT64.others)
# Lone values, dense ones and runs, over several pages.
DENSE_BITS = [n for n in range(2**20, 2**20 + 3000) if noise(n) % 2]
LONG_RUNS = [2**40 + 1000 * i + n for i in range(100) for n in range(30)]
SHAPES = integers(range(1, 2000), 60) + encoded(DENSE_BITS + LONG_RUNS)
FORMS = Keys(SHAPES, near(SHAPES[::3]))
IP = Keys(
    encoded(["0.0.0.0", "255.255.255.255", "10.0.0.1", "::", "ffff:" * 7 + "ffff"]) + addresses(IN),
    encoded(["::ffff:10.0.0.1", "::10.0.0.1", "10.0.0.256", ""])
    + near(addresses(IN), ipaddress.ip_address)
    + addresses(OUT),
)
LAN = [b"10.0.%d.%d" % (noise(i) % 256, noise(-i) % 256) for i in [*IN, *OUT]]
HEX = Keys(
    encoded(("0123456789aBcDeF" * 2)[:n] for n in range(2, 33, 2)) + digests(IN),
    encoded(["0123:45", " 0123456789AbCdEf ", "0123:", "012", "0g", ":1", ""]) + digests(OUT),
)
ZONES = [f"{'aBé'[i % 3]}{noise(i) % 999}.example" for i in [*IN, *OUT]]
NAMES = Keys(
    encoded(ZONES[:300]),
    encoded(
        [f"x.y.{zone}." for zone in ZONES] + ["example", "a..b"] + [f"y.{z}" for z in ZONES[:150]]
    ),
)
MAIL = Keys(
    encoded(f"{i}É@example.org" for i in IN),
    encoded(["x", *(f"\u200b{i}é@Example.org" for i in range(600))]),
)
UUIDS = [uuid.UUID(int=noise(i) * noise(-i)) for i in [*IN, *OUT]]
UUID = Keys(encoded(UUIDS[:300]), encoded(["x", *(each.hex.upper() for each in UUIDS)]))
LOW, HIGH = encoded([-200000, -199999]), encoded([300000, 300001])

# Each step is a command line and its input. The file is `out`; `others` holds keys.others[-150:].
Golden = namedtuple("Golden", "keys steps")


def built(options, keys):
    return Golden(keys, [(f"build -o out {options}", keys.members)])


def foreign(name, keys, options="", size="--fpr 0.05"):
    return built(f"--kind classic --hash {name} {size} {options}", keys)


# The smallest segment has room for thousands of keys at a high rate, so false positives need more.
def crowded(keys, more):
    return Keys(keys.members + more, keys.others)


# Two lists, which share some keys.
def labelled(options, keys, shared):
    both = Keys(keys.members, keys.others + shared)
    return built(f"--labels --skip-bad --meta day=1 {options} - others", both)


MANY = range(10000, 19000)
GOLDEN = {
    "bloom": built("--fpr 0.05", crowded(TEXT, words(MANY))),
    "bloom-rounds": built("--fpr 1e-9 --capacity 1500", TEXT),
    "bloom-seed": built("--key int --seed 18364758544493064720", INT64),
    "bloom-bytes": built("--key bytes --seed 7", BYTES),
    "bloom-fold": built("--key fold", TEXT),
    "bloom-hex": built("--key hex", HEX),
    "bloom-ip": built("--kind bloom --key ip --seed 7", IP),
    "bloom-host": built("--key host", NAMES),
    "bloom-email": built("--key email", MAIL),
    "bloom-uuid": built("--kind bloom --key uuid", UUID),
    "static-domain": built("--key domain --fpr 0.5 --except others", NAMES),
    "ranges-uuid": built("--key uuid", UUID),
    "static": built("--kind static --fpr 0.05", crowded(TEXT, words(MANY))),
    "static-wide": built(
        "--kind static --fpr 1e-12 --key int --seed 7", crowded(INT64, integers(MANY[:900], 64))
    ),
    "static-merged": Golden(
        TEXT,
        [
            ("build -o a --fpr 0.05", TEXT.members[::2]),
            ("build -o b --kind static --fpr 1e-6", TEXT.members[1::2]),
            ("merge -o out a b", []),
        ],
    ),
    "counting": built("--kind counting --fpr 0.05", crowded(TEXT, words(MANY[:2000]))),
    "counting-rounds": built("--kind counting --fpr 1e-6 --key int", INT64),
    "classic": built("--kind classic --fpr 0.05", TEXT),
    "classic-salted": built("--kind classic --fpr 0.05", crowded(TEXT, words(MANY))),
    "classic-int": built("--kind classic --fpr 0.05 --key int", INT64),
    "bkdr-sdbm-rs": foreign("bkdr-sdbm-rs", BYTES),
    "leveldb": foreign("leveldb", BYTES),
    "guava32": foreign("guava32", BYTES),
    "guava32-int": foreign("guava32", INT32, "--funnel int"),
    "guava-utf8": foreign("guava", TEXT, "--funnel utf8 --key text"),
    "guava-utf16": foreign("guava", TEXT, "--funnel utf16 --key text"),
    "guava-long": foreign("guava", INT64, "--funnel long"),
    "dcso": foreign("dcso", BYTES),
    "parquet": foreign("parquet", BYTES),
    "parquet-long": foreign("parquet", INT64, "--funnel long"),
    "bitmap": built("--kind bitmap", DENSE),
    "bitmap-ip": built("--kind bitmap --key ip", Keys(LAN[:300], LAN[300:] + IP.members)),
    "tally": built("--kind tally", DENSE),
    "ranges": built("--kind ranges", RUNS),
    "ranges-flat": Golden(RUNS, []),  # Of the first encoding, which no command writes.
    "ranges-forms": built("--kind ranges", FORMS),
    "ranges-ip": built("--key ip", IP),
    "ranges-labels": labelled("--kind ranges", FORMS, SHAPES[1:2000:20] + SHAPES[-500::13]),
    "static-labels": labelled("--fpr 0.05", crowded(TEXT, words(MANY)), words(IN[:99])),
    "domain-labels": labelled(
        "--key domain", NAMES, encoded(ZONES[:60] + [f"@@||y.{z}^" for z in ZONES[30:90]])
    ),
    "bloom-notes": built("--meta a=b --meta c=", TEXT),
    "ranges-empty": Golden(Keys([], INT64.members), [("create out --kind ranges", [])]),
    "exceptions": built("--kind classic --fpr 0.05 --except others", TEXT),
    "exceptions-int": built("--kind classic --fpr 0.05 --key int --except others", INT64),
    "exceptions-utf16": foreign("guava", TEXT, "--funnel utf16 --key text --except others"),
    "merged": Golden(
        TEXT,
        [
            ("build -o a --fpr 0.05", TEXT.members[::2]),
            ("build -o b --fpr 1e-6 --capacity 2000", TEXT.members[1::2]),
            ("merge -o out a b", []),
        ],
    ),
    "bitmap-grown": Golden(
        Keys(SMALL + LOW + HIGH, DENSE.others + near(LOW + HIGH)),
        [("build -o out --kind bitmap", SMALL), ("add out", HIGH), ("add out", LOW)],
    ),
}
