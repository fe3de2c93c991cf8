"""What `bitsieve which -f 1` prints, from a prefix tree. It takes the log and the lists."""

import sys
from pathlib import Path

import pytricia


def main() -> None:
    tree = pytricia.PyTricia(32)
    for path in map(Path, sys.argv[2:]):
        for entry in path.read_text().splitlines():
            if entry.startswith("#"):
                continue
            if tree.has_key(entry):
                tree[entry].append(path.stem)
            else:
                tree[entry] = [path.stem]
    with Path(sys.argv[1]).open() as log:
        for line in log:
            prefix = tree.get_key(line[: line.index(" ")])
            names: set[str] = set()
            while prefix:
                names.update(tree[prefix])
                prefix = tree.parent(prefix)
            if names:
                sys.stdout.write(f"{','.join(sorted(names))}\t{line}")


if __name__ == "__main__":
    main()
