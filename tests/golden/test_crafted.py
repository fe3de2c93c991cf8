"""The command and reader.py agree on files that break, or just keep, a rule of format.md."""

import struct

import pytest

import definitions
from definitions import PAGE, Damaged, Newer, NotAFilter, xxh3
from golden_files import command_answers, golden, reader_answer, run
from reader import Filter
from samples import GOLDEN

# An edit changes a bytearray. All but `flip` redo the checksums, so that another rule must object.
FIXED = {
    "version": (8, "I"),
    "flags": (12, "I"),
    "kind": (16, "B"),
    "rule": (17, "B"),
    "hash": (18, "H"),
    "funnel": (20, "B"),
    "accuracy": (21, "B"),
    "seed": (24, "Q"),
    "rate": (32, "d"),
    "built_rate": (40, "d"),
    "exceptions": (56, "Q"),
    "exceptions_at": (64, "Q"),
    "exceptions_size": (72, "Q"),
    "exceptions_hash": (80, "Q"),
    "attachment_at": (88, "Q"),
    "attachment_size": (96, "Q"),
    "attachment_hash": (104, "Q"),
}
ENTRY = {"offset": (0, "Q"), "m": (8, "Q"), "first": (16, "Q"), "k": (40, "I")}


def store(data, base, layout, fields):
    for field, value in fields.items():
        offset, code = layout[field]
        struct.pack_into("<" + code, data, base + offset, value)


def fixed(**fields):
    def edit(data):
        store(data, 0, FIXED, fields)
        struct.pack_into("<Q", data, 120, xxh3(data[:120]))

    return edit


def entry(i=0, **fields):
    def edit(data):
        at = 1024 + 48 * i
        store(data, at, ENTRY, fields)
        struct.pack_into("<I", data, at + 44, (xxh3(data[at : at + 44]) + i) % 2**32)

    return edit


def word(offset, value):
    return lambda data: struct.pack_into("<Q", data, offset, definitions.word(offset, value))


def flip(offset):
    return lambda data: struct.pack_into("B", data, offset, data[offset] ^ 1)


def cut(size):
    return lambda data: data.__delitem__(slice(size, None))


def append(tail):
    return lambda data: data.extend(tail)


def exceptions(*keys):
    """Replaces the exceptions, which must be the file's last page."""

    def edit(data):
        part = b"".join(struct.pack("<I", len(key)) + key for key in keys)
        data[-PAGE:] = part.ljust(PAGE, b"\0")
        fixed(exceptions=len(keys), exceptions_size=len(part), exceptions_hash=xxh3(part))(data)

    return edit


def first_page(kind, content):
    def edit(data):
        page = content(data[2 * PAGE : 3 * PAGE])
        data[2 * PAGE : 3 * PAGE] = page
        struct.pack_into("<Q", data, PAGE, definitions.table_entry(kind, 0, page))

    return edit


def mark_open(data):
    (old,) = struct.unpack_from("<Q", data, PAGE)
    struct.pack_into("<Q", data, PAGE, definitions.guarded(old | 1 << 17))


def fill(byte):
    """Changes the first page as a writer would, leaving its entry."""
    return lambda data: struct.pack_into(f"{PAGE}s", data, 2 * PAGE, bytes([byte]) * PAGE)


def vouch(value):
    return lambda data: struct.pack_into("<Q", data, 176, value)


UNSEAL = word(128, 1)
ATTACH = [
    append(b"note".ljust(PAGE, b"\0")),
    fixed(attachment_at=3 * PAGE, attachment_size=4, attachment_hash=xxh3(b"note")),
]

# What the file is, the golden file to start from, and edits. A lookup must notice these.
REJECTED = {
    "empty": (NotAFilter, "classic", cut(0)),
    "magic": (NotAFilter, "classic", flip(7), fixed()),
    "short header": (Damaged, "classic", fixed(version=2), cut(PAGE - 1)),
    "version without checksum": (Damaged, "classic", flip(9)),
    "version 0": (Newer, "classic", fixed(version=0)),
    "version 2": (Newer, "classic", fixed(version=2)),
    "newer before damaged": (Newer, "classic", fixed(version=2, rate=2), flip(136), cut(PAGE)),
    "flag": (Newer, "classic", fixed(flags=1 << 31)),
    "kind 0": (Newer, "classic", fixed(kind=0)),
    "kind 200": (Newer, "classic", fixed(kind=200)),
    "rule 0": (Newer, "classic", fixed(rule=0)),
    "rule 11": (Newer, "classic", fixed(rule=11)),
    "hash 8": (Newer, "classic", fixed(hash=8)),
    "hash 32767": (Newer, "classic-int", fixed(hash=32767)),
    "funnel 5": (Newer, "leveldb", fixed(funnel=5)),
    "accuracy 3": (Newer, "classic", fixed(accuracy=3)),
    "approximate without hash": (Damaged, "classic", fixed(hash=0)),
    "exact with hash": (Damaged, "bitmap", fixed(hash=1)),
    "exact with seed": (Damaged, "bitmap", fixed(seed=1)),
    "exact with text": (Damaged, "ranges", fixed(rule=1)),
    "foreign bloom": (Damaged, "bloom-fold", fixed(hash=5)),
    "foreign with seed": (Damaged, "leveldb", fixed(seed=1)),
    "foreign with ip": (Damaged, "leveldb", fixed(rule=5)),
    "int rule without funnel": (Damaged, "guava-long", fixed(funnel=0)),
    "int funnel without rule": (Damaged, "guava-long", fixed(rule=2)),
    "funnel with xxh3": (Damaged, "classic", fixed(funnel=1)),
    "own hash with text": (Damaged, "classic", fixed(hash=32768)),
    "rate below 0": (Damaged, "classic", fixed(rate=-0.1)),
    "rate above 1": (Damaged, "classic", fixed(rate=1.1)),
    "rate not a number": (Damaged, "classic", fixed(rate=float("nan"))),
    "epoch word": (Damaged, "classic", flip(128)),
    "segments word": (Damaged, "merged", flip(142)),
    "no segment": (Damaged, "classic", word(136, 0)),
    "65 segments": (Damaged, "merged", word(136, 65)),
    "several classic segments": (Damaged, "merged", fixed(kind=2)),
    "directory checksum": (Damaged, "classic", flip(1024 + 44)),
    "m 0": (Damaged, "classic", entry(m=0)),
    "m huge": (Damaged, "classic", entry(m=2**64 - 1)),
    "m wraps in bits": (Damaged, "ranges-flat", entry(m=2**56 + 1)),
    "packed without its flag": (Damaged, "ranges", fixed(flags=0)),
    "no block": (Damaged, "ranges", first_page("ranges", lambda p: bytes(8) + p[8:])),
    "block beyond its page": (
        Damaged,
        "ranges",
        first_page("ranges", lambda p: p[:24] + b"\xf0\x0f" + p[26:]),
    ),
    "m beyond the file": (Damaged, "classic", entry(m=2**40)),
    "k 0": (Damaged, "classic", entry(k=0)),
    "salt without its flag": (Damaged, "bloom", fixed(flags=0)),
    "salt with a foreign hash": (Damaged, "leveldb", fixed(flags=1), entry(k=256 + 3)),
    "built rate above 1": (Damaged, "merged", fixed(built_rate=1.1)),
    "bloom m": (Damaged, "bloom-fold", entry(m=32256)),
    "bloom k 12": (Damaged, "bloom-fold", entry(k=12)),
    "bloom k 72": (Damaged, "bloom-fold", entry(k=72)),
    "counting m": (Damaged, "counting", entry(m=8191)),
    "counting k": (Damaged, "counting", entry(k=6)),
    "bkdr k": (Damaged, "bkdr-sdbm-rs", entry(k=4)),
    "leveldb k": (Damaged, "leveldb", entry(k=31)),
    "leveldb m": (Damaged, "leveldb", entry(m=4004)),
    "guava32 m": (Damaged, "guava32", entry(m=4000)),
    "guava m": (Damaged, "guava-utf8", entry(m=4000)),
    "parquet k": (Damaged, "parquet", entry(k=7)),
    "parquet m": (Damaged, "parquet", entry(m=4224)),
    "static k": (Damaged, "static", entry(k=9)),
    "static without columns": (Damaged, "static", entry(k=0)),
    "exact k": (Damaged, "tally", entry(k=2)),
    "bitmap m": (Damaged, "bitmap", entry(m=32767)),
    "bitmap below the integers": (Damaged, "bitmap", entry(first=2**48 - 1)),
    "bitmap above the integers": (Damaged, "bitmap", entry(first=2**50 - 1)),
    "bitmap outside IPv4": (Damaged, "bitmap-ip", entry(first=0)),
    "gap in the range": (Damaged, "bitmap-grown", entry(2, first=2**48)),
    "offset in the header": (Damaged, "classic", entry(offset=0)),
    "offset not aligned": (Damaged, "classic", append(bytes(PAGE)), entry(offset=PAGE + 8)),
    "offset wraps": (Damaged, "classic", entry(offset=2**64 - PAGE)),
    "segments overlap": (Damaged, "merged", entry(1, offset=2 * PAGE)),
    "truncated": (Damaged, "classic", cut(-1)),
    "exceptions in a segment": (Damaged, "exceptions", fixed(exceptions_at=2 * PAGE)),
    "exceptions beyond the file": (Damaged, "exceptions", fixed(exceptions_at=2**64 - PAGE)),
    "exceptions checksum": (Damaged, "exceptions", fixed(exceptions_hash=1)),
    "exceptions count": (Damaged, "exceptions", fixed(exceptions=2**63)),
    "exceptions order": (Damaged, "exceptions", exceptions(b"\xc3\xa9", b"a")),
    "exceptions repeat": (Damaged, "exceptions", exceptions(b"a", b"a")),
    "attachment in a segment": (Damaged, "dcso", *ATTACH, fixed(attachment_at=PAGE)),
    "attachment beyond the file": (Damaged, "dcso", *ATTACH, cut(-PAGE)),
    "guard": (Damaged, "classic", flip(PAGE + 7)),
    "page checksum": (Damaged, "classic", flip(2 * PAGE)),
    "open page in a sealed file": (Damaged, "classic", mark_open),
    "open page fell": (Damaged, "classic", UNSEAL, mark_open, fill(0)),
    "unmarked page rose though marks are vouched for": (
        Damaged,
        "bloom-fold",
        UNSEAL,
        vouch(1),
        fill(0xFF),
    ),
    "unmarked page fell": (Damaged, "counting", UNSEAL, fill(0)),
}
# Only a full check has to notice these.
REJECTED_IN_FULL = {
    "key count word": ("classic", flip(512)),
    "notes word": ("classic", flip(152)),
    "spare word": ("classic", flip(176)),
    "spare key count": ("classic", flip(520)),
    "spare directory": ("classic", flip(PAGE - 1)),
    "table padding": ("classic", flip(PAGE + 8)),
    "exceptions padding": ("exceptions", flip(-1)),
    "attachment checksum": ("dcso", *ATTACH, flip(3 * PAGE)),
    "gap": ("dcso", append(bytes(PAGE)), *ATTACH, fixed(attachment_at=4 * PAGE)),
    "tail": ("classic", append(b"\0")),
    "intervals": ("ranges-flat", first_page("ranges", lambda p: p[32:64] + p[:32] + p[64:])),
    "rank": ("ranges", first_page("ranges", lambda p: p[:32] + b"\1" + p[33:])),
    "index": ("ranges", first_page("ranges", lambda p: p[:8] + bytes([p[8] ^ 1]) + p[9:])),
}
# These also show that the edits above do not fail for a checksum that they got wrong.
ACCEPTED = {
    "own hash": ("classic-int", fixed(hash=32768)),
    "fewer probes": ("classic", entry(k=1)),
    "other exceptions": ("exceptions", exceptions(b"caf\xc3\xa9", b"\xc3\xa9")),
    "other page": ("classic", first_page("classic", lambda p: p[1::-1] + p[2:])),
    "attachment": ("dcso", *ATTACH),
    "open page rose": ("bloom-fold", UNSEAL, mark_open, fill(0xFF)),
    "unmarked page rose": ("bloom-fold", UNSEAL, fill(0xFF)),
    "unmarked page rose in another cache": ("bloom-fold", UNSEAL, vouch(2**63 + 1), fill(0xFF)),
    "open counters fell": ("counting", UNSEAL, mark_open, fill(0)),
    "unlisted segment": ("bloom-fold", UNSEAL, append(bytes(2 * PAGE))),
}


def craft(directory, name, *edits):
    data = bytearray(golden(name))
    for edit in edits:
        edit(data)
    (directory / "file").write_bytes(data)
    return data, GOLDEN[name].keys.members[:400]


@pytest.mark.parametrize("case", REJECTED)
def test_both_reject_on_lookup(case, tmp_path):
    error, *recipe = REJECTED[case]
    data, keys = craft(tmp_path, *recipe)
    with pytest.raises(error):
        list(map(Filter(data).contains, keys))
    for command in ("query file", "verify file"):
        result = run(tmp_path, command, keys)
        assert result.returncode == (2 if error is Newer else 3), (command, result.stderr)


@pytest.mark.parametrize("case", REJECTED_IN_FULL)
def test_both_reject_in_a_full_check(case, tmp_path):
    data, _ = craft(tmp_path, *REJECTED_IN_FULL[case])
    file = Filter(data)
    with pytest.raises(Damaged):
        file.check()
    assert run(tmp_path, "verify file").returncode == 3


@pytest.mark.parametrize("case", ACCEPTED)
def test_both_accept(case, tmp_path):
    data, keys = craft(tmp_path, *ACCEPTED[case])
    file = Filter(data)
    file.check()
    result = run(tmp_path, "verify file")
    assert result.returncode == 0, result.stderr
    assert [(key, reader_answer(file, key)) for key in keys] == command_answers(
        tmp_path, data, keys
    )
