"""The Python package, as installed from a wheel."""

import array
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy
import pandas
import polars
import pyarrow
import pytest

import bitsieve
from support import PAGE, ROOT, content, info, lines, overwrite, preloading, run, wait_until, write

WORDS = [f"wörd {n}" + "x" * (n % 20) for n in range(3000)]
NUMBERS = list(range(-100, 100))


def chunked(keys):
    return pyarrow.chunked_array([keys[:70], keys[70:]])


TEXT_FORMS = [
    list,
    tuple,
    iter,
    pyarrow.array,
    chunked,
    pandas.Series,
    polars.Series,
    lambda keys: polars.Series(keys, dtype=polars.Object),
    numpy.array,
    lambda keys: [key.encode() for key in keys],
    lambda keys: numpy.array([key.encode() for key in keys]),
    lambda keys: numpy.array(keys, dtype=object),
    lambda keys: pyarrow.array(["skipped", *keys], pyarrow.large_string())[1:],
    lambda keys: pyarrow.array(keys, pyarrow.string_view()),
    lambda keys: pyarrow.array(keys).dictionary_encode(),
]
NUMBER_FORMS = [
    list,
    numpy.array,
    pyarrow.array,
    chunked,
    pandas.Series,
    lambda keys: array.array("h", keys),
    lambda keys: [float(key) for key in keys],
    lambda keys: numpy.array(keys, dtype="f4"),
    lambda keys: pyarrow.array(keys, pyarrow.float64()).dictionary_encode(),
    lambda keys: numpy.array(keys, dtype=">i4"),
    lambda keys: numpy.repeat(numpy.array(keys, dtype="i1"), 2)[::2],
    lambda keys: list(numpy.array(keys)),
    lambda keys: [str(key) if key % 3 == 0 else key for key in keys],
    lambda keys: pyarrow.array([0, *keys], pyarrow.int8())[1:],
]


@pytest.mark.parametrize(
    ("keys", "rule", "form"),
    [(WORDS, "text", form) for form in TEXT_FORMS]
    + [(NUMBERS, rule, form) for form in NUMBER_FORMS for rule in ("int", "text")],
)
def test_every_container_gives_the_commands_bytes_and_answers(keys, rule, form):
    held = keys[::2]
    run(f"build -o theirs --key {rule} --fpr 0.3", held)
    assert bitsieve.build(Path("f"), form(held), key=rule, fpr=0.3).keys == len(held)
    assert content("f") == content("theirs")
    with bitsieve.open("f") as f:
        expected = run("query --answers f", keys)
        assert lines(map(int, f.contains_many(form(keys)))) == expected
        assert lines(int(key in f) for key in keys) == expected


@pytest.mark.parametrize(
    "keys",
    [
        [None, 0, None, 5],
        pyarrow.array([1, None, 0, None, 5])[1:],
        pyarrow.array([None, "0", None, "5"]),
        pandas.Series([None, 0, None, 5], dtype="Int64"),
        pandas.Series([None, 0, None, 5]),
        pandas.Index([None, "0", None, "5"]),
        pandas.Categorical([None, "0", None, "5"]),
        [pandas.NA, 0, float("nan"), 5],
        numpy.ma.array([0, 0, 7, 5], mask=[1, 0, 1, 0]),
    ],
)
def test_a_null_is_never_a_key(keys):
    assert bitsieve.build("f", keys, key="bytes").keys == 2
    with bitsieve.open("f", writable=True) as f:
        f.add_many(["", "None", 7])
        assert list(f.contains_many(keys)) == [False, True, False, True]
        assert None not in f
        with pytest.raises(TypeError):
            f.add(None)


def test_raw_items_keep_their_zeros():
    digests = [b"ab\0\0", b"\0\0\0\0"]
    bitsieve.build("f", numpy.array(digests, dtype="V4"), key="bytes")
    assert bitsieve.open("f").contains_many([*digests, b"ab"]) == [True, True, False]


def test_a_list_that_needs_another_key_rule_is_refused():
    with pytest.raises(ValueError, match='key="ip"'):
        bitsieve.build("f", ["# list\n", "192.0.2.1-192.0.2.9\n"])
    assert bitsieve.build("f", ["192.0.2.0/24"], key="text").keys == 1


def test_large_batches_and_extreme_integers():
    keys = numpy.arange(2**64 - 400_000, 2**64, dtype=numpy.uint64)
    bitsieve.build("f", keys[::2], key="int", fpr=1e-12)
    f = bitsieve.open("f")
    assert numpy.array_equal(f.contains_many(keys), keys % 2 == 0)
    assert not f.contains_many(keys.view(numpy.int64)).any()
    assert f.contains_many([2**64 - 2, -2]) == [True, False]
    with pytest.raises(bitsieve.InvalidError, match="beyond"):
        f.contains_many([2**64])


@pytest.mark.parametrize(
    "keys",
    [
        [1.5],
        [True],
        [float("inf")],
        numpy.array([0.5]),
        numpy.array([2**24], dtype="f4"),
        numpy.zeros((2, 2), int),
        pyarrow.array([1.5]),
        pandas.Series([2**53 + 1, None]),
        pandas.period_range("2020", periods=2, freq="D"),
        "text",
        memoryview(b"text"),
    ],
)
def test_what_is_no_key_is_a_type_error(keys):
    with pytest.raises(TypeError):
        bitsieve.build("f", keys)
    assert not os.listdir()


def test_opening_never_makes_or_changes_a_file():
    with pytest.raises(FileNotFoundError):
        bitsieve.open("f", writable=True)
    with pytest.raises(TypeError, match="fpr"):
        bitsieve.build("f", ["a"], frp=0.1)
    bitsieve.build("f", ["a"])
    before = content("f")
    with bitsieve.open("f") as f, pytest.raises(bitsieve.Error, match="read-only"):
        f.add("b")
    bitsieve.open("f", writable=True).close()
    assert content("f") == before
    with pytest.raises(ValueError, match="closed"):
        assert "a" in f
    overwrite("f", 2 * PAGE, bytes(PAGE))
    with pytest.raises(bitsieve.DamagedError):
        assert "a" in bitsieve.open("f")


def test_changing_and_merging():
    bitsieve.create("a", kind="counting", capacity=1000)
    with bitsieve.open("a", writable=True) as f:
        f.add_many(range(10))
        f.add("x")
        f.remove(3)
        with pytest.raises(ValueError, match="absent"):
            f.remove_many(pyarrow.chunked_array([[1], [3]]))
        f.sync()
        assert f.contains_many([1, 3, "x"]) == [True, False, True]
        assert f.info.state == "writing"
    assert bitsieve.verify("a") == "sealed"
    bitsieve.build("b", [1, 99], like="a")
    both = bitsieve.merge("c", ["a", Path("b")], op="intersect")
    assert bitsieve.open("c").contains_many([1, 2, 99]) == [True, False, False]
    assert all(
        both[name] == value
        for name, value in info("c").items()
        if name in vars(both) and name not in ("segments", "labels")
    )


def test_a_batch_lets_other_threads_run():
    bitsieve.build("f", ["a"])
    keys = numpy.arange(3_000_000)
    f = bitsieve.open("f", threads=1)
    order = []
    worker = threading.Thread(target=lambda: (f.contains_many(keys), order.append("batch")))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # So only a call that lets go of the GIL lets this thread go on.
    try:
        worker.start()
        order.append("other")
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert order == ["other", "batch"]


def test_following_a_swap():
    bitsieve.build("f", ["old"])
    fixed, following = bitsieve.open("f"), bitsieve.open("f", follow=True)
    pickles = pickle.dumps(fixed), pickle.dumps(following)
    bitsieve.build("f", ["new"])
    wait_until(lambda: "new" in following)
    assert "old" in fixed
    assert "new" in pickle.loads(pickles[1])
    with pytest.raises(bitsieve.Error, match="replaced"):
        pickle.loads(pickles[0])


def add_in_child(f, number):
    assert "parent" in f
    f.add_many(range(number * 1000, number * 1000 + 1000))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_children_share_the_file(method):
    bitsieve.create("f", kind="counting", capacity=5000)
    with bitsieve.open("f", writable=True) as f:
        f.add("parent")
        assert len(pickle.dumps(f)) < 400
        children = [
            multiprocessing.get_context(method).Process(target=add_in_child, args=(f, i))
            for i in range(3)
        ]
        for child in children:
            child.start()
        for child in children:
            child.join()
        assert [child.exitcode for child in children] == [0, 0, 0]
        assert all(f.contains_many(range(3000)))
    assert (info("f")["state"], info("f")["interrupted"]) == ("sealed", False)


def test_the_wheel_brings_the_command():
    command = Path(sys.executable).parent / "bitsieve"
    assert (
        subprocess.check_output([command, "--version"], text=True)
        == f"bitsieve {bitsieve.__version__}\n"
    )


@pytest.mark.parametrize("with_arrow", [False, True])
@pytest.mark.parametrize("major", [2, 3])
def test_series_of_each_release_of_pandas(major, with_arrow):
    program = f"""if True:
        import sys
        if not {with_arrow}:
            sys.modules["pyarrow"] = None
        import bitsieve, pandas
        assert pandas.__version__.startswith("{major}.")
        for dtype in (None, "Int64", "float64", "category", "string", object):
            series = pandas.Series([1, None, 3], dtype="Int64" if dtype == "string" else dtype)
            assert bitsieve.build("f", series.astype(dtype or series.dtype), key="int").keys == 2
            hits = bitsieve.open("f").contains_many(pandas.Series([1, 2, 3]))
            assert list(hits) == [True, False, True]"""
    path = {"PYTHONPATH": str(ROOT / "build/pandas2")} if major == 2 else {}
    subprocess.run([sys.executable, "-c", program], env=os.environ | path, check=True)


@pytest.mark.parametrize("form", [iter, chunked, polars.Series])
def test_counts_take_all_of_an_iterable_or_none(form):
    bitsieve.create("f", kind="tally")
    with bitsieve.open("f", writable=True) as f:
        with pytest.raises(ValueError, match="not an integer"):
            f.add_many(form([*map(str, range(70_000)), "x"]))
        assert f.info.keys == 0
        f.add_many(form(list(map(str, range(70_000)))))
        assert f.info.keys == 70_000


def add_in_worker(key):
    global opened
    opened = globals().get("opened") or bitsieve.open("f", writable=True)
    opened.add(key)


def test_a_pool_that_ends_its_workers_leaves_the_counts_good():
    bitsieve.create("f", kind="counting", capacity=1000)
    with multiprocessing.get_context("fork").Pool(3) as pool:
        pool.map(add_in_worker, range(100))
    assert (info("f")["state"], info("f")["interrupted"]) == ("unclean", False)
    with bitsieve.open("f", writable=True) as f:
        f.remove_many(range(50))
        assert f.contains_many(range(100)) == [False] * 50 + [True] * 50


def test_a_reader_that_does_not_follow_sees_adds_that_make_a_new_file(overlay):
    bitsieve.build("lower/f", [1], key="int")
    bitsieve.build("lower/ranges", [1], kind="ranges")
    bitsieve.build("ranges", [1], kind="ranges")
    overlay()
    for name in ("merged/f", "merged/ranges", "ranges"):
        f = bitsieve.open(name)
        for key in (5, 7):
            assert key not in f
            run(f"add {name}", [key])
            assert key in f
        run(f"build -o {name} --key int", [9])
        assert f.contains_many([7, 9]) == [True, False]


def test_an_overwritten_file_is_an_error_for_single_keys_too():
    bitsieve.build("f", ["a"])
    bitsieve.build("g", ["a"], seed=1)
    f = bitsieve.open("f")
    assert "a" in f
    overwrite("f", 0, content("g"))
    with pytest.raises(bitsieve.DamagedError, match="overwritten"):
        assert "a" in f


def test_lookups_keep_to_the_cgroups_quota():
    bitsieve.build("f", ["a"])
    program = (
        "import array, bitsieve; bitsieve.open('f').contains_many(array.array('q', range(10**6)))"
    )
    # In a mount namespace of its own, the program sees this folder instead of the real cgroups.
    mock = "mount --bind cgroup /sys/fs/cgroup || exit 77"
    os.mkdir("cgroup")
    write("cgroup/cpu.max", "100000 100000")
    status = subprocess.run(
        ["unshare", "--mount", "sh", "-c", f'{mock}; exec {sys.executable} -c "{program}"'],
        env=preloading("failing_calls", FAIL="pthread_create 1 kill"),
    ).returncode
    if status == 77 or os.geteuid() != 0:
        pytest.skip("cannot make a mount namespace")
    assert status == 0


def test_errors_hold_their_place_and_name_keywords():
    with pytest.raises(bitsieve.InvalidError, match=r"^memory= must be at least") as caught:
        bitsieve.build("f", ["a"], memory=1)
    assert (caught.value.option, caught.value.path) == ("memory", None)
    with pytest.raises(bitsieve.InvalidError, match="min_keys=0 takes it") as caught:
        bitsieve.build("f", [])
    assert (caught.value.option, str(caught.value.path)) == ("min_keys", "f")
    with pytest.raises(bitsieve.InvalidError, match='use key="int", key="ip"'):
        bitsieve.create("f", kind="bitmap", key="text")
    write("except", "1\nx\n")
    with pytest.raises(bitsieve.InvalidError, match=r"or as 0x\.\.\.$") as caught:
        bitsieve.build("f", [1], key="int", except_file="except")
    assert (str(caught.value.path), caught.value.line, caught.value.option) == ("except", 2, None)
