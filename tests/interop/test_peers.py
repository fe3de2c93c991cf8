"""Files of Guava, DCSO bloom and Parquet, against the programs that make them."""

import gzip
import math
import random
import struct
from pathlib import Path

import duckdb
import pytest

from support import content, count, fails, info, lines, run, shell, write

HELD = 4000


def keys_for(funnel):
    """Twice as many as are held: every tail length, untrimmed, and not composed."""
    rng = random.Random(funnel)
    if funnel in ("int", "long"):
        bits = 32 if funnel == "int" else 64
        return [
            -(2 ** (bits - 1)),
            -1,
            *(rng.getrandbits(bits) - 2 ** (bits - 1) for _ in range(2 * HELD - 2)),
        ]
    return ["", " "] + [
        f"{n:x}" + "".join(rng.choices(" xyé\u0301€😀", k=n % 35)) for n in range(2 * HELD - 2)
    ]


def imports_faithfully(form, source, options, keys, answers):
    assert f"bitsieve import --from {form}" in fails(f"inspect {source}", status=3)
    Path("imported").unlink(missing_ok=True)
    run(f"import --from {form} {options} {source} -o imported")
    assert run("query --answers imported", keys) == answers
    assert answers[2 * HELD :].count("1") > 0
    assert info("imported")["keys"] == pytest.approx(HELD, rel=0.05)
    run(f"export --to {form} imported -o back")
    assert content("back") == content(source)


def holds_at_its_rate(answers, rate):
    assert answers[: 2 * HELD] == "1\n" * HELD
    assert answers[2 * HELD :].count("1") < rate * HELD + 4.3 * (rate * HELD) ** 0.5


def test_guava_both_ways():
    cases = [
        (funnel, strategy)
        for funnel in ("utf8", "utf16", "bytes", "int", "long")
        for strategy in ("guava", "guava32")
    ]
    for funnel, strategy in cases:
        name = f"{funnel}-{strategy}"
        write(f"{name}.keys", keys_for(funnel))
        run(
            f"build -o {name} --hash {strategy} --funnel {funnel} --fpr 0.02",
            keys_for(funnel)[:HELD],
        )
        run(f"export --to guava {name} -o {name}.ours")
    shell(
        f"java -cp /usr/share/java/guava.jar {Path(__file__).parent}/GuavaPeer.java "
        + " ".join(map("-".join, cases))
    )
    for funnel, strategy in cases:
        name = f"{funnel}-{strategy}"
        imports_faithfully(
            "guava",
            f"{name}.theirs",
            f"--funnel {funnel}",
            keys_for(funnel),
            content(f"{name}.theirs.answers").decode(),
        )
        there = content(f"{name}.ours.answers").decode()
        assert there == run(f"query --answers {name} {name}.keys")
        holds_at_its_rate(there, 0.02)
    assert "--funnel" in fails("import --from guava utf8-guava.theirs -o f")


def test_dcso_both_ways():
    keys = keys_for("utf8")
    write("keys", keys)

    def answers_of(name):
        present = set(shell(f"bloom check {name} < keys").split("\n")[:-1])
        return lines(int(key in present) for key in keys)

    shell(f"head -n {HELD} keys | bloom create -n {HELD} -p 0.03 theirs")
    shell("echo some data | bloom set-data theirs")
    imports_faithfully("dcso", "theirs", "", keys, answers_of("theirs"))
    run("import --from dcso - -o unpacked", gzip.compress(content("theirs")))
    assert content("unpacked") == content("imported")
    run("build -o f --hash dcso --fpr 0.02", keys[:HELD])
    run("export --to dcso f -o ours")
    assert answers_of("ours") == run("query --answers f keys")
    holds_at_its_rate(answers_of("ours"), 0.02)


@pytest.mark.parametrize(
    ("funnel", "column"), [("utf8", "varchar"), ("int", "integer"), ("long", "bigint")]
)
def test_parquet_both_ways(funnel, column):
    keys = keys_for(funnel)
    db = duckdb.connect()
    # DuckDB writes a filter only for a column that it encodes with a dictionary.
    db.execute(f"create table t as select unnest(?::{column}[]) k from range(20)", [keys[:HELD]])
    db.execute(
        "copy t to 't.parquet'"
        " (dictionary_size_limit 100000, bloom_filter_false_positive_ratio 0.05)"
    )
    offset, size = db.execute(
        "select bloom_filter_offset, bloom_filter_length from parquet_metadata('t.parquet')"
    ).fetchone()
    table = content("t.parquet")
    write("theirs", table[offset : offset + size])
    run(f"import --from parquet --funnel {funnel} - -o unmeasured", table[offset:])
    assert "bloom_filter_offset" in fails(f"import --from parquet --funnel {funnel} t.parquet -o f")
    run(f"import --from parquet --funnel {funnel} theirs -o f")
    assert count("f", keys[:HELD]) == HELD
    assert content("unmeasured") == content("f")
    assert run("export --to parquet f -o -").encode(errors="surrogateescape") == content("theirs")

    # A filter of other keys, built here, takes the place of the table's own.
    run(
        f"build -o g --hash parquet --funnel {funnel} --bits-per-key {0.9 * info('f')['m'] / HELD}",
        keys[HELD:],
    )
    run("export --to parquet g -o ours")
    assert len(content("ours")) == size
    write("u.parquet", table[:offset] + content("ours") + table[offset + size :])
    sample = keys[:200] + keys[-600:]
    for ours, name in (("f", "t.parquet"), ("g", "u.parquet")):
        probe = (
            f"select not bloom_filter_excludes from parquet_bloom_probe('{name}', 'k', ?::{column})"
        )
        assert run(f"query --answers {ours}", sample) == lines(
            int(db.execute(probe, [key]).fetchone()[0]) for key in sample
        )


@pytest.mark.parametrize(
    ("built", "form", "cure"),
    [
        ("", "guava", "build --kind classic --hash guava"),
        ("--hash leveldb", "dcso", "build --kind classic --hash dcso"),
        ("--hash leveldb --key text --fpr 0.01", "leveldb", "key rule"),
        ("--key int", "roaring", "build --kind bitmap"),
        ("--kind ranges", "roaring", "--to roaring64"),
    ],
)
def test_an_export_that_cannot_be_right_is_refused(built, form, cure):
    run(f"build -o f {built}", [1, 2**40])
    assert cure in fails(f"export --to {form} f -o out")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("form", "data"),
    [
        ("leveldb", b"\x06"),
        ("leveldb", bytes(8) + b"\x1f"),
        ("guava --funnel int", b"\x01\x05\x7f\xff\xff\xff" + bytes(8)),
        ("guava --funnel int", b"\x01\x05\0\0\0\x01" + bytes(9)),
        ("dcso", struct.pack("<QQdQQQ", 1, 9, 0.1, 3, 2**45, 0)),
        ("dcso", struct.pack("<QQdQQQ", 1, 9, 0.1, 2**60, 64, 0) + bytes(8)),
        ("parquet --funnel int", b"\x15\xff\xff\xff\xff\xff\xff"),
        ("parquet --funnel int", struct.pack("<III", 32, 0, 0) + bytes(32)),
        ("roaring", struct.pack("<II", 12346, 2**32 - 1)),
        ("roaring", struct.pack("<IIHHIHH", 12346, 1, 0, 1, 16, 5, 4)),
        ("roaring64", struct.pack("<Q", 2**63)),
    ],
)
def test_malformed_files_get_an_error(form, data):
    assert "not a valid" in fails(f"import --from {form} - -o f", data)


def test_the_three_textbook_hashes_come_near_their_theory():
    rng = random.Random(1)
    keys = [f"https://example.org/{rng.getrandbits(64):x}" for _ in range(200_000)]
    run("build -o f --hash bkdr-sdbm-rs", keys[:100_000])
    assert (info("f")["m"], info("f")["k"]) == (500_000, 3)
    assert count("f", keys[100_000:]) / 100_000 == pytest.approx(0.0918, rel=0.05)


@pytest.mark.parametrize("rate", [0.05, 0.01, 1e-4])
def test_dcso_joins_an_export_with_a_file_of_its_own(rate):
    for keys in [1, 7, 300, *range(1000, 1040)]:
        run(f"build -o f --hash dcso --fpr {rate}", range(keys))
        run("export --to dcso f -o ours")
        n, p, k, m, held = struct.unpack_from("<QdQQQ", content("ours"), 8)
        # These are fleur's checks, too.
        assert m == -math.ceil(n * math.log(p) / math.log(2) ** 2) == info("f")["m"]
        assert k == math.ceil(math.log(2) * m / n) == info("f")["k"]
        assert held == keys <= n
        shell(f"bloom create -n {n} -p {p!r} theirs < /dev/null; bloom join theirs ours")
        assert shell("echo 0 | bloom check theirs") == "0\n"


@pytest.mark.parametrize("form", ["dcso", "leveldb"])
def test_inspect_gives_the_rate_that_a_weak_hash_really_has(form):
    if form == "dcso":
        shell("seq 98457 | bloom create -n 109397 -p 0.01 theirs")
        run("import --from dcso theirs -o f")
    else:
        run("build -o f --hash leveldb --bits-per-key 20", range(26214))
    rng = random.Random(1)
    rate = count("f", (f"{rng.getrandbits(64):x}" for _ in range(10**6))) / 10**6
    assert rate > 1.5 * info("f")["fill"] ** info("f")["k"]
    assert info("f")["fpr_now"] == pytest.approx(rate, rel=0.15)


def test_a_parquet_filter_that_its_readers_refuse_is_not_exported():
    run("create f --hash parquet --capacity 100M")
    assert "128 MiB" in fails("export --to parquet f -o -")


@pytest.mark.parametrize(
    "legacy", [bytes(5), b"\0\0\0\0\1" + bytes(4) + struct.pack("<IIHHIH", 12346, 1, 0, 0, 16, 5)]
)
def test_javas_own_form_of_64_bit_roaring_names_the_portable_call(legacy):
    assert "serializePortable" in fails("import --from roaring64 - -o f", legacy)
