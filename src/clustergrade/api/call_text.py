"""A call written out again, for a report to say how it is reproduced."""

import inspect
import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from clustergrade.parallel.executor import single_threaded_libraries
from clustergrade.report.paths import file_name, without_folders

# A value for each row is data, which a report must not repeat.
_PER_ROW = ("text", "weight", "previous")


def call_text(verb: Callable[..., object], given: dict[str, Any]) -> str:
    """The call as typed, without defaults or folders. Arrays appear by their argument's name."""
    arguments = []
    for name, parameter in inspect.signature(verb).parameters.items():
        value = given.get(name)
        if parameter.kind is parameter.VAR_KEYWORD:
            arguments += [f"{key}={each!r}" for key, each in given[name].items()]
        elif parameter.default is parameter.empty and name != "self":
            is_text = isinstance(value, str | os.PathLike | dict)
            arguments.append(_typed(value, name) if is_text else name)
        elif name in _PER_ROW and isinstance(value, list | tuple | dict):
            arguments.append(f"{name}={name}")
        elif name != "self" and (text := _typed(value, name)) != repr(parameter.default):
            arguments.append(f"{name}={text}")
    return f"{verb.__name__}({', '.join(arguments)})"


def _typed(value: object, name: str) -> str:
    if isinstance(value, str | os.PathLike):
        return repr(str(file_name(value)))
    if isinstance(value, dict):
        entries = (
            _typed(key, repr(key))
            + f": {'...' if isinstance(each, list | tuple) else _typed(each, '...')}"
            for key, each in value.items()
        )
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_typed(each, '...') for each in value)}]"
    if isinstance(value, np.generic):
        return repr(value.item())
    if hasattr(value, "get_params"):
        with single_threaded_libraries():  # which also holds scikit-learn at its defaults
            text = without_folders(" ".join(repr(value).split()))
        return re.sub(r"array\([^()]*\)", "...", text)  # starting centres may be rows of the data
    if value is None or isinstance(value, int | float | range):
        return repr(value)
    return str(getattr(value, "__name__", name))
