"""Files that store state for a later run, with a format version that is checked on loading."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from idrscan.errors import IdrscanError, InputError
from idrscan.storage.output import open_output

_VERSION_KEY = "format_version"


def _write_json(state: dict[str, Any], stream: BinaryIO) -> None:
    stream.write(json.dumps(state).encode())


class VersionedFormat(NamedTuple):
    """A file format that stores one dictionary with a `format_version` key.

    Attributes:
        description: The name of the format in error messages, such as "checkpoint".
        version: The version that is written, and the highest that is read.
        remedy: The advice in the error message for an unusable file, such as "use --restart".
        serialise: Writes a dictionary to a binary stream. The default writes JSON.
        deserialise: Reads the dictionary from a binary stream.
    """

    description: str
    version: int
    remedy: str
    serialise: Callable[[dict[str, Any], BinaryIO], object] = _write_json
    deserialise: Callable[[BinaryIO], Any] = json.load

    def save(self, path: Path, state: Mapping[str, Any]) -> None:
        """Write `state` and the format version to `path` atomically."""
        with open_output(path, compress=False) as stream:
            self.serialise({_VERSION_KEY: self.version, **state}, stream)

    def load(self, path: Path, *required_keys: str) -> dict[str, Any] | None:
        """Return the dictionary in `path`, or None if the file does not exist.

        Raises:
            InputError: The file is damaged, lacks one of `required_keys`, or has a newer version.
        """
        if not path.exists():
            return None
        with path.open("rb") as stream, self.translate_errors(path):
            state: dict[str, Any] = self.deserialise(stream)
            if state[_VERSION_KEY] > self.version:
                raise InputError(
                    f"{path}: a newer idrscan wrote this {self.description} (format version "
                    f"{state[_VERSION_KEY]}, supported {self.version}); upgrade, or {self.remedy}"
                )
            for key in required_keys:
                if key not in state:
                    raise KeyError(key)
        return state

    @contextmanager
    def translate_errors(self, path: Path) -> Iterator[None]:
        """Report any exception raised while interpreting `path` as a damaged file."""
        try:
            yield
        except (IdrscanError, MemoryError):
            raise
        except Exception as error:  # Each deserialiser has its own exception classes.
            raise InputError(f"{path}: the {self.description} is damaged; {self.remedy}") from error
