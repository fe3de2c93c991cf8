"""Packed input."""

import bz2
import gzip
import lzma
import subprocess
import zipfile

import pytest

from support import content, count, fails, lines, run, shell, write

SKIPPABLE = b"\x5e\x2a\x4d\x18\x05\0\0\0notes"


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        zstd,
        lambda data: SKIPPABLE + zstd(data),
        lambda data: lzma.compress(data, preset=0),
        lambda data: bz2.compress(data, 1),
    ],
    ids=["gzip", "zstd", "skippable", "xz", "bzip2"],
)
def test_archives(pack):
    text = lines(range(200_000)).encode()
    packed = pack(text[:700_001]) + pack(b"") + pack(text[700_001:])
    write("packed", packed)
    run("build -o expected", text)
    run("build -o f packed")
    assert content("f") == content("expected")
    assert count("f", packed) == 200_000
    for size in (11, len(packed) // 3, len(packed) - 1):
        assert "cut short" in fails("build -o f", packed[:size])
    middle = len(packed) // 4
    assert fails(
        "build -o f --skip-bad",
        packed[:middle] + bytes([packed[middle] ^ 16]) + packed[middle + 1 :],
    )


@pytest.mark.parametrize(
    "pack",
    [
        "zip -q z.zip keys",
        "zip -q -0 z.zip keys",
        "zip -q -fz z.zip keys",
        "cat keys | zip -q - - | cat > z.zip",
        "zip -q - keys | cat > z.zip",
        "mkdir d __MACOSX; gzip < keys > d/k.gz; seq 9 > __MACOSX/._k; zip -qr z.zip __MACOSX d",
    ],
)
def test_a_zip_of_one_file(pack):
    shell(f"seq 200000 > keys; bitsieve build -o expected keys; {pack}")
    packed = content("z.zip")
    run("build -o f", packed)
    assert content("f") == content("expected")
    assert "cut short" in fails("build -o f", packed[: len(packed) // 2])
    middle = len(packed) // 4
    assert fails(
        "build -o f --key bytes",
        packed[:middle] + bytes([packed[middle] ^ 1]) + packed[middle + 1 :],
    )


@pytest.mark.parametrize(
    ("names", "cause"),
    [(["a", "b"], "unzip -p"), (["[Content_Types].xml", "xl/workbook.xml"], "Excel")],
)
def test_other_zips_are_named(names, cause):
    with zipfile.ZipFile("z", "w") as archive:
        for name in names:
            archive.writestr(name, "key\n")
    assert cause in fails("build -o f z")


def test_a_tar_is_no_list():
    shell("seq 9 > keys; tar -czf packed keys")
    assert "tar -xOf" in fails("build -o f --key bytes packed")
