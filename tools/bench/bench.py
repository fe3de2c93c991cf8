"""Runs the benchmark suites named on the command line in the current folder.

`tools/dev bench` installs the peers, builds the programs and puts them on the PATH.
"""

import sys
from collections.abc import Callable

import chart
import large
import peers
import static
import sweep
import which

SUITES: dict[str, Callable[[], None]] = {
    "lookups": peers.lookups,
    "static": static.static,
    "chart": chart.chart,
    "static-capped": static.capped,
    "command": peers.command,
    "sharing": peers.sharing,
    "exact": peers.exact,
    "sparse": peers.sparse,
    "inputs": peers.inputs,
    "published": peers.published,
    "which": which.which,
    "foreign": peers.foreign,
    "python": peers.python,
    "service": peers.service,
    "spark": peers.spark,
    "sweep": sweep.sweep,
    "capped": large.capped,
    "capped-dedup": large.capped_dedup,
    "scaling": large.scaling,
    "beyond-ram": large.beyond_ram,
    "problems": large.problems,
}


def main() -> None:
    names = list(SUITES) if sys.argv[1:] == ["all"] else sys.argv[1:]
    if not names or not set(names) <= SUITES.keys():
        sys.exit("give all, or suites from: " + " ".join(SUITES))
    for name in names:
        print(f"\n{name}", flush=True)
        SUITES[name]()


if __name__ == "__main__":
    main()
