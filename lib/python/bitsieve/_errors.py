"""The library's one error, as Python exceptions."""

import errno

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


class InvalidError(Error, ValueError):
    """An option or a key is not valid."""


class DamagedError(Error):
    """The file fails a check, or is no filter file."""


class FileError(Error, OSError):
    """The system failed a call."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or its folder does not exist."""


def make(number: int, message: str, system_error: int) -> Error:
    code = _CODES[number - 1]
    error: Error
    if code == "io":
        error = MissingFileError(message) if system_error == errno.ENOENT else FileError(message)
    elif code in ("invalid_argument", "bad_key"):
        error = InvalidError(message)
    else:
        error = DamagedError(message) if code in ("damaged", "not_a_filter") else Error(message)
    error.code = code
    return error
