"""What a user gets from `cmake --install` and from the Debian package."""

import re
from pathlib import Path

import pytest

from support import BUILD, ROOT, run, shell, write

OUTSIDE = Path(__file__).parent / "outside"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    shell(f"cmake --install {BUILD} --prefix {folder}")
    return folder


def test_a_program_builds_with_the_cmake_package(prefix):
    shell(f"cmake -S {OUTSIDE} -B b -DCMAKE_PREFIX_PATH={prefix} && cmake --build b")
    assert shell("b/outside") == "1101 3\nmissing.bsf: cannot open: No such file or directory\n"
    assert shell("b/outside_static") == shell("b/outside")
    assert "libbitsieve" not in shell("ldd b/outside_static")
    assert shell(f"{prefix}/bin/bitsieve query ids.bsf -e 43") == "43\n"


def finding(prefix):
    """Lets compilers and programs find the installed library."""
    folder = next(prefix.rglob("bitsieve.pc")).parent
    return f"export PKG_CONFIG_PATH={folder} {{LD_,}}LIBRARY_PATH={folder.parent}"


FLAGS = "-Wall -Werror $(pkg-config --cflags --libs bitsieve)"


def test_a_c_program_builds_with_pkg_config(prefix):
    assert (
        shell(f"{finding(prefix)}; cc -std=c99 -pedantic {OUTSIDE}/main.c {FLAGS}; ./a.out")
        == "ok\n"
    )


def test_a_c_program_builds_with_the_static_library(prefix):
    flags = "$(pkg-config --static --cflags --libs bitsieve | sed s/-lbitsieve/-l:libbitsieve.a/)"
    shell(f"{finding(prefix)}; cc {OUTSIDE}/main.c {flags}")
    assert shell("./a.out") == "ok\n"


@pytest.mark.parametrize(
    "program",
    [
        "GOCACHE=$PWD/cache /usr/bin/go run {}/lookup.go",
        "java -cp /usr/share/java/jna.jar {}/Lookup.java",
        "/usr/bin/rustc --edition 2021 {}/lookup.rs; ./lookup",
    ],
    ids=["Go", "Java", "Rust"],
)
def test_the_examples_in_other_languages(prefix, program):
    run("build -o f", ["hello"])
    start = f"{finding(prefix)}; {program.format(ROOT / 'examples')}"
    assert shell(f"{start} f hello helo") == "hello true\nhelo false\n"
    assert "missing: cannot open" in shell(f"{start} missing hello 2>&1 || true")


@pytest.mark.parametrize(
    ("language", "compiler"), [("cpp", "c++ -std=c++20"), ("c", "cc -std=c99")]
)
def test_the_manuals_programs_print_what_they_say(prefix, language, compiler):
    page = (ROOT / "docs/library.md").read_text()
    programs = re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert programs
    run("build -o words.bsf", ["hello"])
    for program in programs:
        write(f"main.{language}", program)
        out = shell(f"{finding(prefix)}; {compiler} main.{language} {FLAGS}; ./a.out")
        assert out.splitlines() == re.findall(r"Prints (.*?)\.", program)


def test_the_manual_page_completions_and_magic_work(prefix):
    share = prefix / "share"
    manual = shell(f"groff -man -ww -Tascii -P-cbu {share}/man/man1/bitsieve.1 2>&1")
    assert "--bits-per-key" in manual
    assert "warning" not in manual
    choices = re.findall(r"--(?:kind|key) (\S+\|\S+)", shell("bitsieve build --help"))
    terms = "|".join([*choices, "TMPDIR|BITSIEVE_SIMD|0|1|2|3"]).split("|")
    assert len(terms) == 23
    assert set(terms) <= set(re.findall(r"^ {7}(\w+)", manual.split("\nKINDS")[1], re.MULTILINE))
    source = f"source {share}/bash-completion/completions/bitsieve"
    complete = "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _bitsieve; echo ${COMPREPLY[*]}"
    for typed, offered in (
        ("ins", "inspect install"),
        ("build --ca", "--capacity"),
        ("build --kind c", "classic counting"),
        ("build --key = h", "hex host"),
        ("merge --op =", "union intersect subtract xor"),
    ):
        assert shell(f"{source}; COMP_WORDS=(bitsieve {typed}); {complete}") == offered + "\n"
    zsh = f"zsh {OUTSIDE.parent}/complete.zsh {share}/zsh/vendor-completions"
    assert "--capacity" in shell(f"{zsh} 'bitsieve build --ca'")
    assert "--key=domain" in shell(f"{zsh} 'bitsieve build --key=do'")
    shell("echo 1 | bitsieve build --kind tally -o f")
    assert shell(f"file -b -m {share}/bitsieve/bitsieve.magic f") == "Bitsieve tally, format 1\n"


def test_the_debian_package_does_the_main_job():
    shell(f"cpack --config {BUILD}/CPackConfig.cmake -B . && dpkg-deb -x bitsieve_*.deb root")
    assert "libutf8proc" in shell("dpkg-deb -f bitsieve_*.deb Depends")
    ours = "root/usr/bin/bitsieve"
    assert (
        shell(f"{ours} build -o f /usr/share/dict/words; {ours} query -v f -e hello -e helo")
        == "helo\n"
    )
