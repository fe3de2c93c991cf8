"""Makes the archive of one release's files: run it with that release's command as $BITSIEVE.

For each NAME the archive has the filter NAME.bsf, the lines NAME.keys, the release's NAME.answers
to them, and the lines NAME.members that the file must hold. An archive never changes.
"""

import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parent.parent / name) for name in ("", "golden")]

from samples import GOLDEN, Golden, Keys, encoded  # noqa: E402
from support import PAGE, Running, attempt, content, count, run, wait_until, write  # noqa: E402

FIRST, MORE, ABSENT = (encoded(range(at, at + 3000)) for at in (0, 70_000, 500_000))
ALL = Keys(FIRST + MORE, ABSENT)
MUTABLE = {
    "bloom": "--capacity 9000",
    "classic": "--kind classic --capacity 9000",
    "counting": "--kind counting --capacity 9000 --fpr 0.01",
    "bitmap": "--kind bitmap",
    "tally": "--kind tally",
}
# utf8proc before 2.11 drops this vowel after a syllable.
SYLLABLES = Keys(encoded(["\uac00\u11a7", "\u1102\u1161\u11a7\u11a8 x"]), ABSENT)


def steps(*commands, keys=ALL):
    return Golden(keys, commands)


RECIPES = GOLDEN | {
    "bloom-grown": steps(("build -o out --fpr 0.01", FIRST), ("add out", MORE)),
    "bloom-created": steps(("create out", []), ("add out", ALL.members)),
    "bloom-shard": steps(("create a --capacity 20K", []), ("build -o out --like a", ALL.members)),
    "bloom-syllables": steps(("build -o out", SYLLABLES.members), keys=SYLLABLES),
    "fold-syllables": steps(("build -o out --key fold", SYLLABLES.members), keys=SYLLABLES),
    "classic-pages": steps(("build -o out --kind classic", ALL.members)),
    "counting-removed": steps(
        ("build -o out --kind counting", ALL.members + ABSENT), ("remove out", ABSENT)
    ),
    "tally-grown": steps(("build -o out --kind tally", FIRST), ("add out", ALL.members)),
    "ranges-added": steps(("build -o out --kind ranges", FIRST), ("add out", MORE)),
    "roaring": steps(
        ("build -o a --kind bitmap", ALL.members),
        ("export --to roaring a -o b", []),
        ("import --from roaring b -o out", []),
    ),
}
for kind, shape in (MUTABLE | {"ranges": "--kind ranges"}).items():
    RECIPES[f"{kind}-excepting"] = steps((f"build -o out {shape} --except others", ALL.members))
    RECIPES[f"{kind}-united"] = steps(
        (f"build -o a {shape}", FIRST), (f"build -o b {shape}", MORE), ("merge -o out a b", [])
    )


def text(keys):
    return b"".join(key + b"\n" for key in keys)


def keep(name, keys):
    Path("out").rename(f"{name}.bsf")
    write(f"{name}.members", text(keys.members))
    write(f"{name}.keys", text(keys.members + keys.others))
    write(f"{name}.answers", attempt(f"query --answers --skip-bad {name}.bsf {name}.keys")[1])


def keep_all():
    for name, (keys, commands) in RECIPES.items():
        write("others", b"\n".join(keys.others[-150:]))
        for command, given in commands:
            run(command, text(given))
        keep(name, keys)
        for scratch in ("a", "b", "others"):
            Path(scratch).unlink(missing_ok=True)
    for kind, shape in MUTABLE.items():
        range_ = "--range 0..99999" if kind in ("bitmap", "tally") else ""
        run(f"build -o out {shape} {range_}", text(FIRST))
        table = content("out")[PAGE : 2 * PAGE]
        with Running("add out") as writer:
            writer.send(text(MORE))
            wait_until(lambda: count("out", text(MORE)) == len(MORE))
        killed = content("out")
        keep(f"{kind}-killed", ALL)
        # The pages reached the disk, and their marks did not.
        write("out", killed[:PAGE] + table + killed[2 * PAGE :])
        keep(f"{kind}-power-cut", Keys(FIRST, MORE + ABSENT))


if __name__ == "__main__":
    archive = Path(__file__).resolve().with_name(run("--version").split()[1] + ".tar.xz")
    assert not archive.exists(), "this release has its archive"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        keep_all()
        options = ["--sort=name", "--mtime=@0", "--owner=0", "--group=0", "--numeric-owner"]
        subprocess.run(["tar", *options, "-cJf", archive, "."], check=True)
