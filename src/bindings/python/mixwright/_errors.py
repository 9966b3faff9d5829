"""The package's exceptions."""

import json


class Error(Exception):
    """A fault, with its place where that is known. A job without a recipe is not one."""

    kind: str = "internal"
    file: str | None = None
    line: int | None = None
    key: str | None = None


class InputError(Error, ValueError):
    """A spec, a table or a model file is at fault. Or, with the kind `no_recipe`, a format needs a recipe."""

    kind = "invalid"


class FileError(Error, OSError):
    """A file could not be read."""


def from_json(text: str) -> Error:
    fault = json.loads(text)
    kinds: dict[str, type[Error]] = {"io": FileError, "internal": Error}
    error = kinds.get(fault["kind"], InputError)(fault["error"])
    error.kind, error.file, error.line, error.key = (fault[part] for part in ("kind", "file", "line", "key"))
    return error
