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
import pyarrow
import pytest

import bitsieve
from support import PAGE, content, info, lines, overwrite, run, wait_until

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
    with pytest.raises(ValueError, match="--key ip"):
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
    [[1.0], [True], numpy.array([1.0]), numpy.zeros((2, 2), int), pyarrow.array([1.0]), "text"],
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
        if name in vars(both) and name != "segments"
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
