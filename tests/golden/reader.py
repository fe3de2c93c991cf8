"""A reader written from format.md alone, to show that the page is complete.

It must share nothing with the library. It reads a copy of a file, so it assumes that no writer
lives. Integers and addresses must be spelled plainly.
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


class Filter:
    """The bytes of a file. Raises NotAFilter, Newer or Damaged; pages are checked on first use."""

    def __init__(self, data):
        self.data, self.checked = bytes(data), {}
        require(self.data.startswith(MAGIC), "no magic", NotAFilter)
        require(len(data) >= PAGE and xxh3(data[:120]) == number(data[120:128]), "fixed part")
        self._read_fixed_part()
        self.sealed, count = self._word(128) % 2 == 0, self._word(136)
        several = self.kind in ("bloom", "static", "bitmap", "tally")
        require((0 if self.exact else 1) <= count <= (64 if several else 1), "number of segments")
        self.segments = [self._segment(i) for i in range(count)]
        self.list_count, sides = struct.unpack_from("<HB", data, 112)
        require(self.flags & 4 or not self.list_count, "labels without their flag")
        require(sides < (4 if self.list_count else 1), "sides")
        self.sides = {i: self._side(i) for i in (63, 62) if sides >> 63 - i & 1}
        self.extras = [struct.unpack_from("<3Q", data, at) for at in (64, 88)]
        self._check_places()
        self.exceptions = self._read_exceptions()

    def _read_fixed_part(self):
        fields = struct.unpack_from("<IIBBHBB2xQdd", self.data, 8)
        version, self.flags, kind, rule, hash_id, funnel, accuracy, self.seed, *rates = fields
        own = hash_id >= 32768
        names = KINDS.get(kind), RULES.get(rule), HASHES.get(1 if own else hash_id)
        known = all(names) and funnel in FUNNELS and accuracy <= 2
        require(version == 1 and self.flags <= 7 and known, "unknown version, flag or id", Newer)
        (self.kind, self.rule, self.hash), self.funnel = names, FUNNELS[funnel]
        self.exact = 4 <= kind <= 6
        if self.hash in FOREIGN:
            valid = (
                self.kind == "classic"
                and self.seed == 0
                and self.rule not in ("ip", "uuid", "domain")
            )
            valid &= (self.rule == "int") == (self.funnel in ("int", "long"))
        elif self.exact:
            valid = hash_id == funnel == self.seed == 0
            valid &= self.rule in ("int", "ip") or (self.rule, self.kind) == ("uuid", "ranges")
        else:
            valid = hash_id != 0 and funnel == 0 and (self.rule == "int" or not own)
        require(valid, "combination of ids")
        require(all(0 <= rate <= 1 for rate in rates[: 1 if self.exact else 2]), "rate")

    def _word(self, offset):
        stored = number(self.data[offset : offset + 8])
        require(stored == word(offset, stored % 2**48), f"word at {offset}")
        return stored % 2**48

    def _segment(self, i):
        entry = self.data[1024 + 48 * i :][:48]
        offset, m, first, limit, rate, k, checksum = struct.unpack("<4QdII", entry)
        salt, k = divmod(k, 256)
        require(not salt or (self.flags & 1 and self.hash == "xxh3"), "salt")
        require(checksum == xxh3(entry[:44]) + i & U32, "directory checksum")
        cells = 8 * PAGE // CELL_BITS[self.kind]
        pages = -(-m // cells)
        low, high = (IPV4, IPV4 + 2**32) if self.rule == "ip" else (2**63, 2**65)
        dense = k == 1 and m % cells == 0 and low <= first * cells <= high - m
        limits = {
            "bloom": m % cells == 0 and k in range(8, 65, 8),
            "static": m % cells == 0 and (k < 8 or k in range(8, 65, 8)),
            "counting": m % cells == 0 and k in range(4, 65, 4),
            "bitmap": dense,
            "tally": dense,
            "ranges": first == 0
            and (k == 1 or (k == 2 and m == 128 * index_levels(limit)[-1][0] + 128)),
            "bkdr-sdbm-rs": k == 3,
            "leveldb": k <= 30 and m % 8 == 0,
            "guava32": m % 64 == 0,
            "guava": m % 64 == 0,
            "parquet": k == 8 and m % 256 == 0 and m < 2**34,
        }
        require(bool(self.flags & 2) == (self.exact and k != 1), "the flag for packed pages")
        require(offset % PAGE == 0 and 1 <= pages < 2**32 and 1 <= k <= 255, "directory entry")
        require(limits.get(self.kind, True) and limits.get(self.hash, True), "limits of the kind")
        start = offset + padded(8 * pages)
        return Segment(offset, m, first, limit, rate, k, salt, pages, start, start + pages * PAGE)

    def _side(self, i):
        entry = self.data[1024 + 48 * i :][:48]
        offset, m, first, limit, rate, k, checksum = struct.unpack("<4QdII", entry)
        require(checksum == xxh3(entry[:44]) + i & U32 and m % (8 * PAGE) == 0, "entry of a side")
        pages = m // (8 * PAGE)
        start = offset + padded(8 * pages)
        return Segment(offset, m, first, limit, rate, k % 256, k >> 8, pages, start, start + m // 8)

    def _check_places(self):
        for offset, size, checksum in self.extras:
            require(0 < size <= 2**24 or offset == size == checksum == 0, "size of a part")
        require(all(a.end <= b.offset for a, b in itertools.pairwise(self.segments)), "order")
        parts = [(0, PAGE), *((s.offset, s.end) for s in [*self.segments, *self.sides.values()])]
        self.parts = sorted(parts + [(at, at + padded(n)) for at, n, _ in self.extras if n])
        require(all(a[1] <= b[0] for a, b in itertools.pairwise(self.parts)), "overlap")
        require(self.parts[-1][1] <= len(self.data), "a part ends beyond the file")
        if self.kind in ("bitmap", "tally") and self.segments:
            low = high = self.segments[0].first
            for s in self.segments:
                require(s.first == high or s.first + s.pages == low, "gap in the range")
                low, high = min(low, s.first), max(high, s.first + s.pages)

    def _extra(self, offset, size, checksum):
        data = self.data[offset : offset + size]
        require(size == 0 or xxh3(data) == checksum, "checksum of exceptions or attachment")
        return data

    def _read_exceptions(self):
        data, keys, at = self._extra(*self.extras[0]), [], 0
        while at < len(data):
            start = at + 4
            at = start + number(data[at:start])
            keys.append(data[start:at])
        require(at == len(data) and len(keys) == number(self.data[56:64]), "count of exceptions")
        require(keys == sorted(set(keys)), "order of exceptions")
        return set(keys)

    def _entry(self, segment, n):
        return struct.unpack_from("<Q", self.data, segment.offset + 8 * n)[0]

    def _is_ribbon(self, segment):
        return self.kind == "static" and 0 < segment.k < 8

    def _page(self, segment, n):
        at = segment.start + n * PAGE
        if at not in self.checked:
            page = self.data[at : at + PAGE]
            entry = self._entry(segment, n)
            require(entry == guarded(entry), "guard of a table entry")
            actual = table_entry(
                self.kind, n, page, entry % 2**17 if self._is_ribbon(segment) else None
            )
            rise = actual % 2**17 - entry % 2**17
            if entry >> 17 & 1:
                changed = rise >= 0 or self.kind in ("counting", "bitmap")
            else:
                changed = rise > 0 and number(self.data[176:184]) != self._word(128)
            changed &= self.kind not in ("static", "ranges")
            require(entry == actual or (changed and not self.sealed), f"page {n}")
            self.checked[at] = page
        return self.checked[at]

    def _cell(self, segment, c):
        width = CELL_BITS[self.kind]
        n, bit = divmod(c * width, 8 * PAGE)
        data = self._page(segment, n)[bit // 8 : (bit + width + 7) // 8]
        return (number(data) >> bit % 8) % 2**width

    def _interval(self, segment, c):
        last, first = divmod(self._cell(segment, c), 2**128)
        return first, last

    def _listed(self, segment, level_start, i):
        return number(self._page(segment, level_start + i // 256)[i % 256 * 16 :][:16])

    def _packed_set(self, s, value):
        n = 0
        for start, entries in reversed(index_levels(s.limit)):
            among = range(256 * n, min(entries, 256 * n + 256))
            below = [i for i in among if self._listed(s, start, i) <= value]
            n = below[-1] if below else among[0]
        runs = packed_runs(bytes(self._page(s, n)))
        c = bisect.bisect_right(runs, value, key=lambda run: run[0])
        return runs[c - 1][2] if c > 0 and value <= runs[c - 1][1] else None

    def _check_packed(self, s):
        pages = [packed_runs(bytes(self._page(s, n))) for n in range(s.limit)]
        require(all(a[-1][1] < b[0][0] for a, b in itertools.pairwise(pages)), "order of pages")
        firsts = [runs[0][0] for runs in pages]
        for start, entries in index_levels(s.limit):
            require([self._listed(s, start, i) for i in range(entries)] == firsts, "index")
            firsts = firsts[::256]

    def _holds(self, s, key, stored):
        if self.kind == "ranges" and s.k == 2:
            return self._packed_set(s, key) is not None
        if self.kind == "ranges":
            c = bisect.bisect_right(range(s.m), key, key=lambda c: self._interval(s, c)[0])
            return c > 0 and key <= self._interval(s, c - 1)[1]
        if self.exact:
            c = key - s.first * (s.m // s.pages)
            return 0 <= c < s.m and self._cell(s, c) != 0
        if self.hash in FOREIGN:
            return all(self._cell(s, c) for c in foreign_bits(self.hash, stored, s.m, s.k))
        h = self._hash(key, stored)
        if self._is_ribbon(s):
            return self._misses(s, h) == 0
        if self.kind == "classic":
            return all(self._cell(s, c) for c in classic_bits(h, s.m, s.k, s.salt))
        return all(self._cell(s, c) for c in line_cells(self.kind, h, s.pages, s.k, s.salt))

    def _hash(self, key, stored):
        return (
            hash_integer(key - 2**64, self.seed) if self.rule == "int" else xxh3(stored, self.seed)
        )

    def _misses(self, s, h):
        n = h * s.pages >> 64
        return ribbon_misses(self._page(s, n), self._entry(s, n) % 2**17, h, s.k, s.salt)

    def _set(self, key, stored):
        n = 0
        if self.exact:
            n = self._packed_set(self.segments[0], key)
        elif side := self.sides.get(62):
            n = (self._misses(side, self._hash(key, stored)) or 0) % 2**side.limit
        sets, i = self.sides.get(63), n - self.list_count
        if not sets or not 0 <= i < sets.limit:
            return {n % self.list_count}
        row = (number(self._page(sets, j // 2048)[j % 2048 * 2 :][:2]) for j in itertools.count(i))
        return set(itertools.takewhile(lambda each: each != 0xFFFF, row)) or {0}

    def lists(self, given):
        """Those that hold a key, given as bytes, text or an integer; without labels, list 0."""
        given = given if isinstance(given, bytes) else str(given).encode()
        key = apply_funnel(self.funnel, apply_rule(self.rule, given))
        tries = [key]
        if self.rule == "domain":
            tries = [key.split(b".", i)[-1] for i in range(key.count(b".") + 1)]
        found, allowed = set(), set()
        for key in tries:
            stored = key if isinstance(key, bytes) else key.to_bytes(16, "big")
            held = any(self._holds(s, key, stored) for s in self.segments)
            if stored in self.exceptions:
                break
            own = range(self.list_count)
            allowed |= {n for n in own if stored + struct.pack("<xH", n) in self.exceptions}
            if held:
                found |= (self._set(key, stored) if self.list_count else {0}) - allowed
        return sorted(found)

    def contains(self, given):
        """ValueError if it is no key."""
        return bool(self.lists(given))

    def annotations(self, sort):
        """The names and values of the notes (1) or of the lists (2)."""
        data, at, found = self._extra(*self.extras[1]), 8, []
        ours = data[:8] == b"BSFnotes" and (self.flags & 4 or self.hash not in ("none", "dcso"))
        while ours and at < len(data):
            tag, at, texts = data[at], at + 1, []
            for _ in range(2):
                texts.append(data[at + 4 :][: number(data[at : at + 4])])
                at += 4 + len(texts[-1])
            found += [texts] if tag == sort else []
        return found

    def content_id(self):
        numbers = [*struct.unpack_from("<BBHB3xQ", self.data, 16), self.extras[0][2]]
        numbers += [xxh3(name) for name, _ in self.annotations(2)]
        for s in [*self.segments, *self.sides.values()]:
            total = sum(mix(self._entry(s, n)) for n in range(s.pages)) & U64
            numbers += [s.m, s.first if self.exact else 0, s.k, s.salt, total]
        return f"{xxh3(struct.pack(f'<{len(numbers)}Q', *numbers)):016x}"

    def check(self):
        """The full check. Raises Damaged."""
        data, count = self.data, len(self.segments)
        for offset in [*range(128, 176, 8), *range(512, 512 + 8 * count, 8)]:
            self._word(offset)
        require(all(a[1] == b[0] for a, b in itertools.pairwise(self.parts)), "gap")
        zeros = [(at + size, at + padded(size)) for at, size, _ in self.extras]
        self._extra(*self.extras[1])
        for s in [*self.segments, *self.sides.values()]:
            zeros.append((s.offset + 8 * s.pages, s.start))
            for n in range(s.pages):
                self._page(s, n)
            if s not in self.segments:
                continue
            require(number(data[s.start : s.end]) >> s.m * CELL_BITS[self.kind] == 0, "padding")
            if self.kind == "ranges" and s.k == 2:
                self._check_packed(s)
            elif self.kind == "ranges":
                spans = [self._interval(s, c) for c in range(s.m)]
                require(all(first <= last for first, last in spans), "reversed interval")
                require(all(a[1] + 1 < b[0] for a, b in itertools.pairwise(spans)), "intervals")
        if self.sealed:
            zeros += [(23, 24), (115, 120), (176, 512), (512 + 8 * count, 1024)]
            zeros += [
                (1024 + 48 * i, 1072 + 48 * i) for i in range(count, 64) if i not in self.sides
            ]
            require(len(data) == self.parts[-1][1], "bytes after the last part")
        require(not any(number(data[a:b]) for a, b in zeros), "padding or spare byte")
