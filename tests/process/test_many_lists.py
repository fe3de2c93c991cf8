"""`which` and labelled builds stay within the budget."""

import os

import pytest

from support import BUDGET, MOST_KIB, content, peak_kib, run, shell, write


def test_the_most_lists_and_more_output_than_memory():
    os.mkdir("l")
    write("first", "7\n")
    for i in range(65_536):
        os.symlink("../first", f"l/{i:x}")
    assert "at most 65535 lists" in shell("cd l; ! bitsieve build --labels -o ../f.bsf * 2>&1")
    os.unlink("l/0")
    shell("cd l; bitsieve build --labels -o ../f.bsf *")
    assert peak_kib(f"which {BUDGET} f.bsf", "seq 400 | sed s/.*/7/") < MOST_KIB
    line = ",".join(sorted(os.listdir("l"))) + "\t7\n"
    assert shell("uniq -c out").lstrip() == f"400 {line}"


@pytest.mark.parametrize("kind", ["ranges", "static"])
def test_a_labelled_build_keeps_to_the_budget(numbers, kind):
    shell("seq 1 3 6000000 > third.txt")
    build = f"build --labels --kind {kind} {numbers} third.txt"
    assert peak_kib(f"{build} {BUDGET} -o small.bsf") < MOST_KIB
    run(f"{build} -o ample.bsf")
    assert content("small.bsf") == content("ample.bsf")
    assert run(f"which -c small.bsf -i {numbers}") == "6000000\tnumbers\n2000000\tthird\n"


def test_files_beyond_the_budget_answer_alike(numbers):
    shell(f"""
        seq 1 3 6000000 > third.txt
        bitsieve build --labels --fpr 1e-12 -o large.bsf {numbers} third.txt
        bitsieve build --key int --capacity 30M -o wide.bsf third.txt
        for i in 1 2 3 4; do seq 1 $((i + 3)) 6000000 | bitsieve build --capacity 5M -o $i.bsf; done
        seq 5000000 7000000 > asked
    """)
    assert os.path.getsize("large.bsf") > 32 << 20
    files = "large.bsf 1.bsf 2.bsf wide.bsf 3.bsf 4.bsf"
    assert peak_kib(f"which {BUDGET} {files}", "cat asked") < MOST_KIB
    assert shell(f"bitsieve which {files} -i asked | cksum") == shell("cksum < out")
