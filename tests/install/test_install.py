"""What a user gets from `cmake --install` and from the Debian package."""

from pathlib import Path

import pytest

from support import BUILD, shell

OUTSIDE = Path(__file__).parent / "outside"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    shell(f"cmake --install {BUILD} --prefix {folder}")
    return folder


def test_a_program_builds_with_the_cmake_package(prefix):
    shell(f"cmake -S {OUTSIDE} -B b -DCMAKE_PREFIX_PATH={prefix} && cmake --build b")
    assert shell("b/outside") == "1101 3\nmissing.bsf: cannot open: No such file or directory\n"
    assert shell(f"{prefix}/bin/bitsieve query ids.bsf -e 43") == "43\n"


def test_a_c_program_builds_with_pkg_config(prefix):
    folder = next(prefix.rglob("bitsieve.pc")).parent
    flags = f"$(PKG_CONFIG_PATH={folder} pkg-config --cflags --libs bitsieve)"
    shell(f"cc -std=c99 -pedantic -Wall -Werror {OUTSIDE}/main.c {flags} -o c")
    assert shell(f"LD_LIBRARY_PATH={folder.parent} ./c") == "ok\n"


def test_the_manual_page_completions_and_magic_work(prefix):
    share = prefix / "share"
    manual = shell(f"groff -man -ww -Tascii -P-cbu {share}/man/man1/bitsieve.1 2>&1")
    assert "--bits-per-key" in manual
    assert "warning" not in manual
    source = f"source {share}/bash-completion/completions/bitsieve"
    complete = "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _bitsieve; echo ${COMPREPLY[*]}"
    for typed, offered in (
        ("ins", "inspect install"),
        ("build --ca", "--capacity"),
        ("build --kind c", "classic counting"),
    ):
        assert shell(f"{source}; COMP_WORDS=(bitsieve {typed}); {complete}") == offered + "\n"
    zsh = f"zsh {OUTSIDE.parent}/complete.zsh {share}/zsh/vendor-completions"
    assert "--capacity" in shell(f"{zsh} 'bitsieve build --ca'")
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
