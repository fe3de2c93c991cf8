"""The worked examples of format.md are what the command and reader.py give."""

import re
from pathlib import Path

import definitions
from definitions import PAGE, xxh3
from golden_files import run
from reader import Filter

HERE = Path(__file__).resolve().parent


def test_worked_example_of_a_file(tmp_path):
    page = (HERE.parent.parent / "format.md").read_text(encoding="utf-8")
    expected = bytearray(3 * PAGE)
    for offset, row in re.findall(r"^([0-9a-f]{4})((?: +[0-9a-f]{2}){16}) ", page, re.MULTILINE):
        expected[int(offset, 16) : int(offset, 16) + 16] = bytes.fromhex(row)
    for bit in definitions.line_cells("bloom", xxh3(b"hello"), 1, 16):
        expected[2 * PAGE + bit // 8] |= 1 << bit % 8
    assert run(tmp_path, "build -o hello.bsf", [b"hello"]).returncode == 0
    assert (tmp_path / "hello.bsf").read_bytes() == expected
    Filter(expected).check()


def test_worked_examples_of_hashes():
    h = xxh3(b"hello")
    assert h == 0x9555E8555C62DCFD
    assert definitions.step(h) == 0x1B258B7BF179DD32
    assert definitions.step(definitions.step(definitions.step(h))) == 0x35E12A8DF252C6E1
    rounds = [50, 29, 57, 49, 59, 11, 37, 27], [33, 6, 18, 50, 13, 42, 33, 53]
    for pages, lines in (1, [37, 34]), (66, [2464, 2461]):
        cells = [
            n * 512 + w * 64 + bits[w]
            for n, bits in zip(lines, rounds, strict=True)
            for w in range(8)
        ]
        assert list(definitions.line_cells("bloom", h, pages, 16)) == cells
    salted = list(definitions.line_cells("bloom", h, 66, 8, salt=7))
    assert (salted[0] // 512, [cell % 64 for cell in salted]) == (
        2448,
        [22, 6, 4, 55, 46, 10, 28, 4],
    )
    assert definitions.classic_bits(h, 9586, 7) == [1539, 6501, 1434, 5949, 7410, 378, 8779]
    assert definitions.hash_integer(42, 0) == 0x07D0AB38D9E6BF84
    assert definitions.hash_integer(-1, 0) == 0xEBB83F853825EE4C
    assert definitions.hash_integer(2**64 - 1, 0) == 0xB5D0F2BB49307E1C
    assert xxh3(bytes(PAGE)) == 0x93D76FE148C689BA
