"""The library's one error, as Python exceptions."""

import errno
import json
from pathlib import Path

from . import _input
from ._types import Options

_CODES = (
    "invalid_argument",
    "bad_key",
    "refused",
    "full",
    "io",
    "unsupported",
    "damaged",
    "not_a_filter",
)


class Error(Exception):
    """Any failure of the library. `code` is the name of its `bitsieve::ErrorCode`."""

    code = "refused"
    path: Path | None = None  # The file that it is about, and the line there.
    line: int | None = None
    option: str | None = None  # The keyword that would cure it, or that is at fault.


class InvalidError(Error, ValueError):
    """An option or a key is not valid."""


class DamagedError(Error):
    """The file fails a check, or is no filter file."""


class FileError(Error, OSError):
    """The system failed a call."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or its folder does not exist."""


def spell(name: str, value: str, has_input: bool) -> str:
    """An option in a message. Empty for one that the package lacks."""
    if name not in {
        *Options.__annotations__,
        "op",
        "expect",
        "force",
        *(_input.OPTIONS if has_input else ()),
    }:
        return ""
    return f"{name}={json.dumps(value) if value[:1].isalpha() else value}"


def make(
    number: int,
    message: str,
    system_error: int,
    path: Path | None,
    line: int,
    option: str,
    has_input: bool,
) -> Error:
    code = _CODES[number - 1]
    error: Error
    if code == "io":
        error = MissingFileError(message) if system_error == errno.ENOENT else FileError(message)
    elif code in ("invalid_argument", "bad_key"):
        error = InvalidError(message)
    else:
        error = DamagedError(message) if code in ("damaged", "not_a_filter") else Error(message)
    error.code, error.path, error.line = code, path, line or None
    error.option = option if spell(option, "", has_input) else None
    return error
