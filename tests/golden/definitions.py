"""The ids, hashes, probes, page codes and key rules of format.md, written from it alone.

It must share nothing with the library. Integers and addresses must be spelled plainly.
"""

import bisect
import functools
import ipaddress
import itertools
import re
import struct
import unicodedata
import uuid
from collections import namedtuple

import mmh3
import xxhash

MAGIC = bytes.fromhex("89 42 53 46 0d 0a 1a 0a")
PAGE = 4096
U32, U64 = 2**32 - 1, 2**64 - 1
IPV4 = 0xFFFF00000000
KINDS = dict(enumerate(["bloom", "classic", "counting", "bitmap", "tally", "ranges", "static"], 1))
CELL_BITS = dict(zip(KINDS.values(), [1, 1, 4, 1, 2, 256, 1], strict=True))
RULES = dict(
    enumerate(["text", "bytes", "fold", "int", "ip", "hex", "domain", "host", "email", "uuid"], 1)
)
FOREIGN = ["bkdr-sdbm-rs", "leveldb", "guava32", "guava", "dcso", "parquet"]
HASHES = dict(enumerate(["none", "xxh3", *FOREIGN]))
FUNNELS = dict(enumerate(["bytes", "utf8", "utf16", "int", "long"]))
SALTS = "47b6137b 44974d91 8824ad5b a2b7289d 705495c7 2df1424b 9efc4947 5c6bfb31"
# Not str.strip's default, which takes U+001C to U+001F too and leaves U+FEFF.
TRIMMED = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)

Segment = namedtuple("Segment", "offset m first limit rate k salt pages start end")
xxh3 = xxhash.xxh3_64_intdigest


class NotAFilter(Exception):
    """The file does not start with the magic."""


class Damaged(Exception):
    """The file breaks a rule of the format."""


class Newer(Exception):
    """The file is intact, but needs a later reader."""


def require(condition, what, error=Damaged):
    if not condition:
        raise error(what)


def number(data):
    return int.from_bytes(data, "little")


def padded(size):
    return -(-size // PAGE) * PAGE


def mix(x):
    x = (x ^ x >> 32) * 0x9E3779B97F4A7C15 & U64
    return (x ^ x >> 32) * 0xD6E8FEB86659FD93 & U64


def rotl32(x):
    return (x << 32 | x >> 32) & U64


def step(x):
    return rotl32(x + (x & U32) * 0xFF51AFD6 & U64)


def word(offset, v):
    return v | ((v ^ v >> 16 ^ v >> 32 ^ 0xB175 ^ offset) & 0xFFFF) << 48


def guarded(entry):
    """The low 56 bits of a table entry, with their guard."""
    entry &= 2**56 - 1
    guard = 0xA5
    for byte in entry.to_bytes(7, "little"):
        guard ^= byte
    return entry | guard << 56


def table_entry(kind, n, page, code=None):
    """The entry that page n has when it is not open. A ribbon page has a code."""
    width = 1 if kind == "ranges" else CELL_BITS[kind]
    lowest, bits = (2 ** (8 * PAGE) - 1) // (2**width - 1), number(page)
    total = sum((bits >> i & lowest).bit_count() << i for i in range(width))
    total = total if code is None else code
    return guarded(total | mix(xxh3(page) ^ mix(n << 17 | total)) >> 26 << 18)


def hash_integer(n, seed):
    return mix(n & U64 ^ mix(mix(seed ^ 0x9E3779B97F4A7C15) + (n < 0) & U64))


def line_cells(kind, h, pages, k, salt=0):
    """The cells of a key in a bloom or counting segment."""
    lanes, width, span = (4, 16, 32) if kind == "counting" else (8, 8, 64)
    line, picks = h * pages * 64 >> 64, step(h ^ mix(salt))
    if salt:
        line, picks = line - line % 64 + (picks >> 58), step(picks)
    for _ in range(k // lanes):
        for lane in range(lanes):
            yield (line * lanes + lane) * span + (picks >> width * lane) % span
        line = line - line % 64 + (line + (h | 1)) % 64
        picks = step(step(picks))


def ribbon_misses(page, code, h, k, salt):
    """A bit for each column that does not give what a present key needs. None in an empty page."""

    def stir(product):
        return product & U32 ^ (product & U32) >> 16

    def carry(product):
        return product + ((product & U32) >> 16) & U32

    groups, most = code >> 6, 8 * k
    if groups < 4:
        return None
    r = min(most, (2048 - most) // (groups - 1))
    wide = 0 if r == most else 2048 - most - r * (groups - 1)
    x = stir((h & U32 ^ (code + salt) * 0x9E3779B1 & U32) * 0x85EBCA6B)
    y = stir(((h >> 32) + x) * 0xC2B2AE35)
    z = carry((x + y) * 0x27D4EB2F)
    w = carry((y + z) * 0x165667B1)
    s = min(max((y >> 12) * (groups - 1) >> 20, 1), groups - 3) - 1
    head = 8 if most >= 32 and r >= 8 else 0

    def word_at(g, c):
        rest = (groups - 1) * head + g * (r - head) + min(g, wide)
        return 2 * ((g * head if c < head else rest) + c)

    misses = 0
    for c in range(r + (s + 4 <= wide)):
        words = (word_at(g, c) for g in range(s, s + 4))
        bits = number(b"".join(page[at : at + 2] for at in words)) & (w << 32 | z)
        misses |= (bits.bit_count() % 2 != (y << 32 | x) >> c & 1) << c
    return misses


def index_levels(pages):
    """The first page and the number of entries of each level of a packed segment's index."""
    require(pages > 0, "no page of members")
    levels = [(pages, pages)]
    while levels[-1][1] > 256:
        first, entries = levels[-1]
        levels.append((first + -(-entries // 256), -(-entries // 256)))
    return levels


def block_runs(page, first, start, n, buckets, width, form):
    """The first and last value of each run, and the number of its set."""
    v, form = divmod(form, 4)
    if form == 2:
        bits = number(page[start : start + -(-buckets // 8)])
        return [(first + i, first + i, 0) for i in range(buckets) if bits >> i & 1]
    highs_at = start + 2 * -(-buckets // 128)
    lows_at = highs_at + -(-(n + buckets) // 8)
    highs, lows = number(page[highs_at:lows_at]), number(page[lows_at:])
    ones = [i for i in range(n + buckets) if highs >> i & 1]
    require(form < 2 and len(ones) == n and lows_at + -(-n * width // 8) <= PAGE - 8, "block")
    high = [place - i for i, place in enumerate(ones)]
    for j, at in enumerate(range(start, highs_at, 2)):
        require(number(page[at : at + 2]) == bisect.bisect_left(high, 128 * j), "rank")
    values = [first + (h << width) + (lows >> i * width) % 2**width for i, h in enumerate(high)]
    runs = [(value, value + 1) for value in values]
    if form == 1:
        runs = zip(values[::2], [*values[1::2], 2**128], strict=False)
    sets = number(page[lows_at + -(-n * width // 8) :])
    return [(a, b - 1, (sets >> i * v) % 2**v) for i, (a, b) in enumerate(runs)]


@functools.cache
def packed_runs(page):
    runs = []
    for at in range(8, 8 + 24 * number(page[:8]), 24):
        require(at + 24 <= PAGE, "number of blocks")
        runs += block_runs(
            page, number(page[at : at + 16]), *struct.unpack_from("<3H2B", page, at + 16)
        )
    require(runs and all(a[1] < b[0] for a, b in itertools.pairwise(runs)), "order of members")
    return runs


def classic_bits(h, m, k, salt=0):
    h = mix(h ^ mix(salt)) if salt else h
    probes = (h + i * (rotl32(h) | 1) & U64 for i in range(k))
    return [((x ^ x >> 32) * 0xD6E8FEB86659FD93 & U64) * m >> 64 for x in probes]


def foreign_bits(name, data, m, k):
    if name == "bkdr-sdbm-rs":
        a, b, c, f = 0, 0, 0, 63689
        for byte in data:
            a, b, c = a * 131 + byte & U64, b * 65599 + byte & U64, c * f + byte & U64
            f = f * 378551 & U64
        return [a % m, b % m, c % m]
    if name == "leveldb":
        x = 0xBC9F1D34 ^ len(data) * 0xC6A4A793 & U32
        for at in range(0, len(data), 4):
            x = (x + number(data[at : at + 4])) * 0xC6A4A793 & U32
            x ^= x >> (16 if at + 4 <= len(data) else 24)
        return [(x + i * (x >> 17 | x << 15) & U32) % m for i in range(k)]
    if name == "dcso":
        x, bits = 0xCBF29CE484222325, []
        for byte in data:
            x = x * 0x100000001B3 & U64 ^ byte
        x %= 2**64 - 59
        for _ in range(k):
            x = (x * (2**64 - 1469) & U64) % (2**64 - 59)
            bits.append(x % m)
        return bits
    if name == "parquet":
        x = xxhash.xxh64_intdigest(data)
        base = ((x >> 32) * (m // 256) >> 32) * 256
        return [base + i * 32 + ((x * int(s, 16) & U32) >> 27) for i, s in enumerate(SALTS.split())]
    lo, hi = mmh3.hash64(data, signed=False)
    if name == "guava":
        return [(lo + i * hi) % 2**63 % m for i in range(k)]
    probes = (lo + i * (lo >> 32) & U32 for i in range(1, k + 1))
    return [(c ^ U32 if c >> 31 else c) % m for c in probes]


def apply_rule(rule, given):
    """The bytes or the value of a key. Raises ValueError if there is no key."""
    if rule == "bytes":
        return given
    text = given.decode().strip(TRIMMED)
    require(text and "\0" not in text, "empty, or holds U+0000", ValueError)
    if rule == "int":
        require(-(2**63) <= int(text) <= U64, "out of range", ValueError)
        return 2**64 + int(text)
    if rule == "ip":
        address = ipaddress.ip_address(text)
        return int(address) + (IPV4 if address.version == 4 else 0)
    if rule == "hex":
        match = re.fullmatch("([0-9a-fA-F]+)(:[0-9]+)?", text)
        require(match, "not hex", ValueError)
        return match[1].lower().encode()
    if rule == "uuid":
        return uuid.UUID(text).int
    if rule in ("domain", "host"):
        labels = unicodedata.normalize("NFC", text.lower()).removesuffix(".").split(".")
        require(all(labels), "an empty label", ValueError)
        return b".".join(
            x.encode() if x.isascii() else b"xn--" + x.encode("punycode") for x in labels
        )
    if rule == "email":
        text = "".join(c for c in text if unicodedata.category(c) != "Cf")
        require("@" in text, "no address", ValueError)
    if rule in ("fold", "email"):
        text = unicodedata.normalize("NFD", text).casefold()
    return unicodedata.normalize("NFC", text).encode()


def apply_funnel(funnel, key):
    if funnel in ("int", "long"):
        n, size = key - 2**64, 4 if funnel == "int" else 8
        require(size == 8 or -(2**31) <= n <= U32, "out of range", ValueError)
        return (n % 256**size).to_bytes(size, "little")
    return key.decode().encode("utf-16-le") if funnel == "utf16" else key
