"""Many files, labels and notes, from Python."""

import numpy
import pytest

import bitsieve
from support import content, info, run, write


def test_a_labelled_build_is_the_commands():
    lists = {"low": range(10), "even": numpy.arange(0, 20, 2), "none": []}
    built = bitsieve.build("f.bsf", lists, labels=True, kind="ranges", meta={"day": "1=2"})
    assert (built.labels, built.meta) == ({"even": 10, "low": 10, "none": 0}, {"day": "1=2"})
    for name, keys in lists.items():
        write(f"{name}.txt", keys)
    run("build --labels --kind ranges --meta day=1=2 -o g.bsf low.txt even.txt none.txt")
    assert content("f.bsf") == content("g.bsf")
    assert built.content_id == info("g.bsf")["content_id"]
    with pytest.raises(TypeError, match="dict"):
        bitsieve.build("h.bsf", [1], labels=True)


def test_which_takes_one_key_or_many():
    bitsieve.build("f.bsf", {"low": range(10), "a,\udcff": [3]}, labels=True, kind="ranges")
    bitsieve.build("nets.bsf", ["10.0.0.0/8"], key="ip")
    with bitsieve.open_many(["f.bsf", "nets.bsf"]) as files:
        assert files.names == ["a,\udcff", "low", "nets"]
        assert files.which(3) == ["a,\udcff", "low"]
        assert files.which(None) == []
        assert files.which_many([None, "10.0.0.1", 11, None, 4]) == [[], ["nets"], [], [], ["low"]]
        many = files.which_many(numpy.arange(300_000)[::-1].copy())
        assert many[-11:] == [[], *(files.which(n) for n in reversed(range(10)))]
        assert sum(map(len, many)) == 11
        with pytest.raises(bitsieve.InvalidError):
            files.which("neither")
    with pytest.raises(ValueError, match="closed"):
        files.which(3)
