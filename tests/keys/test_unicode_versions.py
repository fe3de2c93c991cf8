"""A key is the same under any release of the Unicode library."""

import os
import random
import subprocess
import unicodedata

import pytest

from support import COMMAND, ROOT, run, write

NEWER = ROOT / "build/peers/lib/libutf8proc.so"


def canonical(rule, library=""):
    done = subprocess.run(
        [COMMAND, "top", "-n", "9M", "--key", rule, "keys"],
        env=os.environ | {"LD_PRELOAD": str(library)},
        capture_output=True,
        check=True,
    )
    return done.stdout.decode().split("\n")


@pytest.mark.skipif(not NEWER.exists(), reason="micromamba installs the newer library")
@pytest.mark.parametrize("rule", ["text", "fold"])
def test_a_newer_library_gives_the_same_keys(rule):
    every = [chr(c) for c in range(0xA1, 0x20000) if not 0xD800 <= c < 0xE000]
    rng = random.Random(1)
    # Runs of neighbours, so that a script's letters meet its marks.
    runs = ["".join(rng.choices(every[at : at + 80], k=4)) for at in range(0, len(every), 2)]
    write("keys", [f"<{text}>" for text in every + [f"a\u0301{c}\u0323" for c in every] + runs])
    assert canonical(rule, NEWER) == canonical(rule)


@pytest.mark.parametrize("rule", ["text", "fold"])
def test_long_mixed_texts_agree_with_pythons_tables(rule):
    letters = "aAeßİ\u0345\u0301\u0323\u0338<=\u1100\u1161\u11a7\u11a8가각"
    letters += "\u0cc6\u0cc2\u0cd5\u0958\U0001d15e\U00011131\U00011127\U0002f800\U00010400"
    rng = random.Random(1)
    texts = [f"{n}:" + "".join(rng.choices(rng.sample(letters, 4), k=n % 200)) for n in range(4000)]
    write("keys", texts)
    if rule == "fold":
        texts = [unicodedata.normalize("NFD", text).casefold() for text in texts]
    expected = {f"1\t{unicodedata.normalize('NFC', text)}" for text in texts}
    assert set(canonical(rule)) - {""} == expected


def test_a_vowel_after_a_syllable_is_kept():
    run("build -o f --fpr 1e-9", ["\uac00\u11a7"])
    assert run("query --answers f", ["\u1100\u1161\u11a7", "\uac00"]) == "1\n0\n"
