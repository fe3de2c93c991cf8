"""The rules of docs/code.md, on the source itself."""

import os
import re

import pytest

from support import ROOT

LAYERS = [
    ["base"],
    ["os", "hash"],
    ["simd", "format"],
    ["keys", "spill"],
    ["input", "sets", "store"],
    ["cells", "labels"],
    ["kinds"],
    ["build", "lookup"],
    ["change", "merge"],
    ["text", "interop"],
]
RANK = {name: rank for rank, row in enumerate(LAYERS) for name in row}


def sources():
    """Each file's folder of `lib`, or "cli", with its code less the comments."""
    for path in [*(ROOT / "lib").rglob("*"), *(ROOT / "tools/cli").iterdir()]:
        if path.suffix in (".h", ".cc"):
            yield path.relative_to(ROOT).parts[1], path, re.sub("//.*", "", path.read_text())


def test_a_folder_includes_only_from_the_layers_below_it():
    for own, path, code in sources():
        for used in map(os.path.dirname, re.findall('#include "(.*)"', code)):
            layer = used.split("/")[0]
            assert layer in ("", own) or RANK[layer] < RANK.get(own, 0), f"{path}: {used}"


@pytest.mark.parametrize(
    ("pattern", "allowed"),
    [
        ("boost/interprocess", {"os"}),
        ("<hwy/", {"simd", "kinds"}),
        (r"\bKind::|#include \"kinds/\w+/", {"kinds", "interop", "include"}),
        (r"\b(bloom|static|classic|counting|bitmap|tally|ranges)_kind\b", {"kinds", "interop"}),
    ],
)
def test_only_some_folders_name(pattern, allowed):
    users = {own for own, _, code in sources() if re.search(pattern, code)}
    assert users
    assert users <= allowed


def test_the_library_spells_options_only_within_whole_commands():
    for own, path, code in sources():
        for text in re.findall(r'"(?:[^"\\\n]|\\.)*"', re.sub(r'"\s*\n\s*"', "", code)):
            rest = re.sub(r"bitsieve [a-z]+ [^`;]*", "", text)
            assert own == "cli" or not re.search("--[a-z]", rest), f"{path}: {text}"
