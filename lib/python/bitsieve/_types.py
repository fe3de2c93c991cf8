"""What the package's functions take and return."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network
from os import PathLike
from typing import Any, NamedTuple, Protocol, SupportsIndex, TypedDict
from uuid import UUID

Path = str | PathLike[str]
SPELLED = (UUID, IPv4Address, IPv6Address, IPv4Network, IPv6Network)  # Each is its text.
Member = int | UUID | IPv4Address | IPv6Address
Key = str | bytes | SupportsIndex | Member | IPv4Network | IPv6Network
Keys = Iterable[Key | None]


class Writable(Protocol):
    """A binary file."""

    def write(self, data: bytes, /) -> object: ...


class Resources(TypedDict, total=False):
    threads: int
    memory: int  # In bytes.
    temp_dir: Path


class Options(Resources, total=False):
    """As the command's options of the same names."""

    kind: str
    key: str
    fpr: float
    capacity: int
    range: str
    like: Path
    seed: int
    hash: str
    funnel: str
    bits_per_key: float
    probes: int
    min_keys: int
    min_count: int
    except_file: Path
    labels: bool
    meta: Mapping[str, str]


def checked(options: Mapping[str, object], known: type) -> dict[str, object]:
    """Refuses a misspelled option, which would otherwise be ignored."""
    for name in options.keys() - known.__annotations__.keys():
        raise TypeError(f"unknown option {name!r}; choose from {', '.join(known.__annotations__)}")
    given = dict(options)
    if isinstance(notes := given.get("meta"), Mapping):
        if not all(
            isinstance(k, str) and isinstance(v, str) and "=" not in k for k, v in notes.items()
        ):
            raise TypeError("meta maps names without any = to strings")
        given["meta"] = [f"{name}={value}" for name, value in notes.items()]
    return given


class Comparison(NamedTuple):
    """As in `bitsieve compare --json`."""

    a: int
    b: int
    union: int
    intersection: int
    only_a: int
    only_b: int
    jaccard: float
    exact: bool


class Segment(NamedTuple):
    m: int
    k: int
    keys: int
    capacity: int
    fill: float
    fpr_now: float
    range: str


@dataclass(frozen=True)
class Info:
    """As in `bitsieve inspect --json`. A field can also be read as `info["name"]`."""

    format_version: int
    kind: str
    hash: str
    seed: int
    key_rule: str
    m: int
    k: int
    keys: int
    keys_exact: bool
    capacity: int
    bits_set: int
    fill: float
    fpr_target: float
    fpr_now: float
    exceptions: int
    segments: list[Segment]
    file_bytes: int
    limit_bytes: int | None
    state: str
    interrupted: bool
    sealed_unchecked: bool
    content_id: str | None
    labels: dict[str, int]  # The keys of each list.
    meta: dict[str, str]

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


def make_info(fields: dict[str, Any]) -> Info:
    fields["segments"] = [Segment(*each) for each in fields["segments"]]
    return Info(**fields)
