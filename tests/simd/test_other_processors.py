"""The kernels' own tests, built for Arm and emulated."""

import platform

import pytest

from support import BUILD, ROOT, shell

GTEST = "/usr/src/googletest/googletest"
OURS = [
    "tests/simd/kernels_test.cc",
    "tests/kinds/ribbon_kernels_test.cc",
    "lib/simd/kernels.cc",
    "lib/kinds/static/ribbon_kernels.cc",
    "lib/os/buffer.cc",
    "lib/base/message.cc",
    "lib/base/error.cc",
]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the unit tests cover this processor")
@pytest.mark.parametrize(
    ("target", "processors"),
    [
        ("armv8-a+crypto", ["cortex-a72"]),
        ("armv8.2-a+sve", [f"max,sve{bits}=on" for bits in (128, 256, 512)]),
    ],
)
def test_the_kernels_match_their_definitions(target, processors):
    includes = f"-I{ROOT}/lib -I{ROOT}/lib/include -I{GTEST}/include -I{GTEST}"
    compile_ = f"ccache aarch64-linux-gnu-g++ -std=c++20 -c {includes}"
    shell(f"{compile_} {GTEST}/src/gtest-all.cc; {compile_} {GTEST}/src/gtest_main.cc")
    for source in OURS:
        shell(f"{compile_} -O1 -march={target} {ROOT}/{source}")
    # Only the messages of errors need utf8proc.
    shell("aarch64-linux-gnu-g++ -static *.o -o tests -Wl,--unresolved-symbols=ignore-all")
    for processor in processors:
        assert "[  PASSED  ] 9 tests" in shell(f"qemu-aarch64 -cpu {processor} tests")


@pytest.mark.parametrize("name", ["native", "avx2"])
def test_a_lookup_that_is_compiled_into_its_caller(name):
    assert "[  PASSED  ] 4 tests" in shell(f"{BUILD}/tests/one_key_{name}")
