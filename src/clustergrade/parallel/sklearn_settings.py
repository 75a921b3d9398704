"""Holds scikit-learn at its default settings, whatever the user gave ``set_config``."""

import sys
from contextlib import AbstractContextManager, nullcontext

_DEFAULTS = {
    "array_api_dispatch": False,
    "assume_finite": False,
    "enable_cython_pairwise_dist": True,
    "enable_metadata_routing": False,
    "pairwise_dist_chunk_size": 256,
    "print_changed_only": True,
    "skip_parameter_validation": False,
    "transform_output": "default",
    "working_memory": 1024,
}


def sklearn_defaults() -> AbstractContextManager[None]:
    """For the calling thread. Until scikit-learn is imported, nobody can have changed them."""
    sklearn = sys.modules.get("sklearn")
    if sklearn is None or not hasattr(sklearn, "set_config"):
        return nullcontext()
    settings = sklearn.get_config()
    changed = {name: value for name, value in _DEFAULTS.items() if settings.get(name) != value}
    return sklearn.config_context(**changed) if changed else nullcontext()
