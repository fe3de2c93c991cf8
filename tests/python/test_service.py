"""What a service needs of the package, and the command's jobs from Python."""

import gzip
import hashlib
import io
import ipaddress
import json
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import uuid
from collections import Counter

import duckdb
import numpy
import pandas
import polars
import pyarrow
import pyarrow.parquet
import pytest

import bitsieve
from bitsieve import Input
from support import MOST_KIB, content, info, overwrite, run, shell, wait_until, write


def claim(number):
    urls = [f"https://example.org/{n}" for n in range(20_000)]
    with bitsieve.open("seen", writable=True) as f:
        if number % 2:
            return [url for url in urls if f.add_new(url)]
        pieces = [urls[at : at + 50] for at in range(0, len(urls), 50)]
        return [u for p in pieces for u, new in zip(p, f.add_new_many(p), strict=True) if new]


def test_of_racing_processes_exactly_one_claims_each_key():
    bitsieve.create("seen", fpr=1e-12, capacity=1000)
    with multiprocessing.get_context("spawn").Pool(4) as pool:
        claims = Counter(url for each in pool.map(claim, range(4)) for url in each)
    assert (len(claims), set(claims.values())) == (20_000, {1})


def test_a_rejected_swap_is_logged_and_can_be_asked_about(caplog):
    bitsieve.build("f", ["old"])
    f = bitsieve.open("f", follow=True)
    bitsieve.build("new", ["new"])
    overwrite("new", 9000, b"x")
    os.rename("new", "f")
    wait_until(lambda: f.rejection)
    assert isinstance(f.rejection, bitsieve.DamagedError)
    assert "old" in f
    assert "old" in f
    assert len(caplog.records) == 1
    bitsieve.build("f", ["new"])
    f.refresh()
    assert ("new" in f, f.rejection) == (True, None)


def test_filters_in_memory_and_inside_other_files():
    data = bitsieve.build_bytes(range(100), key="int")
    bitsieve.build("f", range(100), key="int")
    assert data == content("f")
    write("bundle", b"abc" + data)
    changing = bytearray(data)
    with open("bundle") as bundle:
        opened = [bitsieve.from_descriptor(bundle.fileno(), 3, len(data))]
    opened += [bitsieve.from_bytes(changing), pickle.loads(pickle.dumps(bitsieve.from_bytes(data)))]
    changing.clear()
    assert [f.contains_many([5, 500]) for f in opened] == 3 * [[True, False]]


@pytest.mark.parametrize(
    ("rule", "members"),
    [
        ("int", [-(2**63), -1, 0, 1, 2**64 - 1]),
        ("ip", [*map(ipaddress.ip_address, ["::1", "10.0.0.1", "10.0.0.2", "2001:db8::"])]),
        ("uuid", [uuid.UUID(int=n) for n in (0, *range(5, 9000, 2), 2**128 - 1)]),
    ],
)
def test_members_come_back_as_they_went_in(rule, members):
    bitsieve.build("f", members, kind="ranges", key=rule)
    f = bitsieve.open("f")
    assert (list(f), len(f)) == (members, len(members))
    assert all(member in f for member in members)
    assert next(f.runs()) == (members[0], members[0])


def test_members_of_a_tally_and_of_a_filter():
    bitsieve.build("t", [1, 2, 2], kind="tally")
    assert list(bitsieve.open("t").members("2")) == [2]
    bitsieve.build("f", [], min_keys=0)
    assert bitsieve.open("f")
    with pytest.raises(bitsieve.Error, match="does not keep its keys"):
        iter(bitsieve.open("f"))
    assert bitsieve.build("n", [ipaddress.ip_network("10.0.0.0/24")], key="ip").keys == 256


@pytest.mark.parametrize(
    "form",
    [
        list,
        pyarrow.array,
        polars.Series,
        lambda keys: pyarrow.array([None, *keys], pyarrow.binary(16)),
        lambda keys: numpy.array(keys, dtype="V16"),
        lambda keys: numpy.array(keys),
        lambda keys: [key.hex().encode() for key in keys],
    ],
)
@pytest.mark.parametrize("rule", ["hex", "uuid"])
def test_a_raw_digest_is_its_hex(form, rule):
    digests = [hashlib.md5(b"%d" % n).digest() for n in range(2000)] + [b"printable digest"]
    assert any(digest.endswith(b"\0") for digest in digests)
    run(f"build --key {rule} -o theirs", [digest.hex() for digest in digests])
    bitsieve.build("f", form(digests), key=rule)
    assert content("f") == content("theirs")
    assert digests[0] in bitsieve.open("f")


@pytest.mark.parametrize(
    "source",
    [
        lambda: pyarrow.parquet.ParquetFile("t.parquet").iter_batches(999, columns=["id"]),
        lambda: pyarrow.parquet.read_table("t.parquet", columns=["id"]),
        lambda: duckdb.sql("select id from 't.parquet'"),
        lambda: polars.read_parquet("t.parquet", columns=["id"]),
        lambda: pandas.read_parquet("t.parquet", columns=["id"]),
    ],
)
def test_any_stream_of_arrow_batches(source):
    ids = [None if n % 7 == 0 else n for n in range(5000)]
    table = pyarrow.table({"id": ids, "other": ids})
    pyarrow.parquet.write_table(table, "t.parquet")
    assert bitsieve.build("f", source(), kind="bitmap").keys == 4285
    with bitsieve.open("f", writable=True) as f:
        assert list(f.contains_many(source())) == [n is not None for n in ids]
        f.remove_many(source())
        assert len(f) == 0
    with pytest.raises(TypeError, match="one column"):
        bitsieve.build("g", table)


def test_a_stream_is_not_held_in_memory():
    program = """if True:
        import bitsieve, numpy, pyarrow, resource
        def batches():
            for at in range(0, 40_000_000, 100_000):
                yield pyarrow.record_batch([numpy.arange(at, at + 100_000)], ["id"])
        next(batches())
        before = resource.getrusage(0).ru_maxrss
        print(bitsieve.build("f", batches(), kind="bitmap", memory=32 << 20).keys)
        print(resource.getrusage(0).ru_maxrss - before)"""
    keys, growth = map(int, subprocess.check_output([sys.executable, "-c", program]).split())
    assert (keys, growth < MOST_KIB) == (40_000_000, True)


def test_what_lies_under_a_null_is_no_key():
    bitsieve.build("f", ["10.0.0.1"], key="ip")
    texts = pyarrow.array(["junk", "10.0.0.1", "10.0.0.1"] * 7)
    valid = pyarrow.array([False, True, False] * 7).buffers()[1]
    keys = pyarrow.Array.from_buffers(texts.type, 21, [valid, *texts.buffers()[1:]])
    assert list(bitsieve.open("f").contains_many(keys)) == [False, True, False] * 7
    bitsieve.build("g", range(100), kind="ranges")
    nulls = numpy.arange(100) % 3 == 0
    numbers = pyarrow.array(numpy.arange(100), mask=nulls)
    assert list(bitsieve.open("g").contains_many(numbers[3:])) == list(~nulls[3:])


def test_files_of_keys_with_the_commands_options():
    write("list.csv.gz", gzip.compress(b"name;email\nBo;Bo@Example.org\n"))
    write("log", "1 bo@example.org\n2 eve@example.net\n3 BO@example.org\n")
    with pytest.raises(bitsieve.InvalidError, match=r"field=|column="):
        bitsieve.build("f", Input("log"), key="int")
    bitsieve.build("f.bsf", Input("list.csv.gz", column="email"), key="email")
    log, out = Input("log", field=2), io.BytesIO()
    assert bitsieve.top(log, 1, key="email") == [("bo@example.org", 2)]
    with bitsieve.open("f.bsf", writable=True) as f:
        assert f.query(log) == (3, 0, 2)
        f.query(log, out, invert=True)
        f.dedup(log, out)
        assert out.getvalue() == 2 * b"2 eve@example.net\n"
        f.add_many(log)
    bitsieve.open_many(["f.bsf"]).query(log, out := io.BytesIO())
    assert out.getvalue().decode() == run("which f.bsf -f 2 -i log")


def test_the_other_jobs_agree_with_the_command():
    a = bitsieve.build("a", range(10), kind="ranges")
    bitsieve.build("b", range(5, 20), kind="bitmap")
    sizes = json.loads(run("compare --json a b"))
    assert bitsieve.compare("a", bitsieve.open("b"))._asdict() == sizes
    planned = json.loads(run("plan --json --capacity 1M"))
    assert bitsieve.plan(capacity=10**6).file_bytes == planned["file_bytes"]
    bitsieve.export_file("roaring", "a", "a.roaring")
    assert bitsieve.import_file("roaring", "a.roaring", "c").keys == 10
    with pytest.raises(bitsieve.Error, match="expect="):
        bitsieve.install("b", "c", expect=a.content_id)
    bitsieve.install("a", "c", expect=a.content_id)
    assert bitsieve.inspect("c").content_id == info("a")["content_id"]


def test_ctrl_c_stops_a_long_build():
    program = "import bitsieve; print(flush=True); bitsieve.build('f', bitsieve.Input('-'))"
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as feed:
        pipes = {"stdin": feed.stdout, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([sys.executable, "-c", program], **pipes) as build:
            build.stdout.readline()
            wait_until(lambda: len(os.listdir(f"/proc/{build.pid}/fd")) > 4)
            build.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in build.communicate(timeout=60)[1]
        feed.kill()
    assert not os.listdir()


def test_files_that_are_open_at_exit_print_nothing():
    bitsieve.build("f", ["a"])
    write(
        "main.py",
        """if True:
        import bitsieve, threading
        f, g = bitsieve.open("f", follow=True), bitsieve.open("f", writable=True)
        def serve(f=f):
            while True:
                "a" in f
        threading.Thread(target=serve, daemon=True).start()
        g.add("b")""",
    )
    assert shell(f"{sys.executable} main.py 2>&1") == ""
    assert info("f")["state"] == "sealed"
