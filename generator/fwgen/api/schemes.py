"""How a call from Python names a scheme."""

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from fwgen.params.load import Request, load_scheme
from fwgen.params.presets import find_preset
from fwgen.params.scheme import Scheme
from fwgen.params.settings import flatten

File = str | os.PathLike[str]
Source = File | Request | None


def scheme(source: Source = None, /, **keys: object) -> Request:
    """Check a scheme, and give a value that every other function takes as its source.

    The source is a preset's name, a parameter file or an earlier result. The keys are those of a
    parameter file, with a dict for a table, and they win over the source's.
    """
    request = request_of(source, keys)
    load_scheme(request, rename_changed_preset=True)
    return request


def request_of(source: Source, keys: Mapping[str, object]) -> Request:
    start = source if isinstance(source, Request) else Request(_name_or_path(source))
    flags, assignments = dict(start.flags), list(start.assignments)
    if keys.keys() & {"w", "d"}:  # either replaces both
        flags = {key: value for key, value in flags.items() if key not in ("w", "d")}
    for key, value in keys.items():
        if isinstance(value, Mapping):
            leaves = (s for s in flatten((key,), dict(value), "") if s.value is not None)
            assignments += (
                f"{'.'.join(map(str, leaf.path))}={json.dumps(spelt(leaf.value))}"
                for leaf in leaves
                if leaf.value != {}
            )
        elif value is not None:
            flags[key] = spelt(value)
    return replace(start, flags=flags, assignments=tuple(assignments))


def _name_or_path(source: File | None) -> str | None:
    if source is None or isinstance(source, str):
        return source
    path = os.fspath(source)
    return str(Path(path).absolute()) if find_preset(path) else path  # a Path is never a preset


def spelt(value: object) -> str:
    """As on the command line, whose readers then check it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, range) and value and value.step > 0:
        return f"{value[0]}:{value[-1]}:{value.step}"
    if isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping):
        return ", ".join(map(str, value))
    return str(value)


def loaded(request: Request, *, rename_changed_preset: bool = True) -> Scheme:
    result = load_scheme(request, rename_changed_preset=rename_changed_preset)
    warn(result.warnings, callers=1)
    return result


def warn(messages: Iterable[str], callers: int = 0) -> None:
    """Blame the line that called the API, with so many more calls in between."""
    for message in messages:
        warnings.warn(message, stacklevel=3 + callers)


def names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def path_of(file: File | None) -> Path | None:
    return None if file is None else Path(file)
