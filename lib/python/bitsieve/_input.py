"""Files of keys."""

from collections.abc import Sequence
from typing import NamedTuple

from ._types import Path

OPTIONS = ("field", "delimiter", "column", "json_field", "quotes", "null", "encoding", "skip_bad")


def _texts(given: int | str | Sequence[int | str]) -> list[str]:
    return [str(each) for each in ([given] if isinstance(given, int | str) else given)]


class Input:
    """Files, read as the command reads them, with its options. "-" is standard input.

    `field`, `column` and `json_field` take one value or several.
    """

    def __init__(
        self,
        path: Path,
        *paths: Path,
        field: int | str | Sequence[int | str] = (),
        column: str | Sequence[str] = (),
        json_field: str | Sequence[str] = (),
        delimiter: str | None = None,
        quotes: str | None = None,
        encoding: str | None = None,
        null: bool = False,
        skip_bad: bool = False,
    ) -> None:
        self.options: dict[str, object] = {
            "files": [path, *paths],
            "field": _texts(field),
            "column": _texts(column),
            "json_field": _texts(json_field),
            "delimiter": delimiter,
            "quotes": quotes,
            "encoding": encoding,
            "null": null,
            "skip_bad": skip_bad,
        }


class Lines(NamedTuple):
    """What a job found in its input."""

    keys: int
    bad_keys: int
    selected: int
