"""A reader written from format.md alone, to show that the page is complete.

It must share nothing with the library. It reads a copy of a file, so it assumes that no writer
lives.
"""

import bisect
import itertools
import struct

from definitions import (
    CELL_BITS,
    FOREIGN,
    FUNNELS,
    HASHES,
    IPV4,
    KINDS,
    MAGIC,
    PAGE,
    RULES,
    U32,
    U64,
    Newer,
    NotAFilter,
    Segment,
    apply_funnel,
    apply_rule,
    classic_bits,
    foreign_bits,
    guarded,
    hash_integer,
    index_levels,
    line_cells,
    mix,
    number,
    packed_runs,
    padded,
    require,
    ribbon_misses,
    table_entry,
    word,
    xxh3,
)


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

    def _directory_entry(self, i):
        entry = self.data[1024 + 48 * i :][:48]
        *fields, checksum = struct.unpack("<4QdII", entry)
        require(checksum == xxh3(entry[:44]) + i & U32, "directory checksum")
        return fields

    def _segment(self, i):
        offset, m, first, limit, rate, k = self._directory_entry(i)
        salt, k = divmod(k, 256)
        require(not salt or (self.flags & 1 and self.hash == "xxh3"), "salt")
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
        offset, m, first, limit, rate, k = self._directory_entry(i)
        require(m % (8 * PAGE) == 0, "entry of a side")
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
