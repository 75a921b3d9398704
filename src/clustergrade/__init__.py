"""Tells you whether your clusters are any good, with no ground truth."""

from importlib import import_module
from typing import TYPE_CHECKING

from clustergrade import process as process

if TYPE_CHECKING:
    from clustergrade.api.compare import Comparison as Comparison
    from clustergrade.api.compare import compare as compare
    from clustergrade.api.find import Recommendation as Recommendation
    from clustergrade.api.find import find as find
    from clustergrade.api.grade import Grade as Grade
    from clustergrade.api.grade import grade as grade
    from clustergrade.api.saved.assign import Assignment as Assignment
    from clustergrade.api.saved.assign import assign as assign
    from clustergrade.api.saved.model import Model as Model
    from clustergrade.api.saved.model import load_model as load_model
    from clustergrade.api.scorer import scorer as scorer
    from clustergrade.api.scores import calinski_harabasz_score as calinski_harabasz_score
    from clustergrade.api.scores import davies_bouldin_score as davies_bouldin_score
    from clustergrade.api.scores import dbcv_score as dbcv_score
    from clustergrade.api.scores import dunn_score as dunn_score
    from clustergrade.api.scores import inertia_score as inertia_score
    from clustergrade.api.scores import modularity_score as modularity_score
    from clustergrade.api.scores import neighbour_purity_score as neighbour_purity_score
    from clustergrade.api.scores import silhouette_estimate as silhouette_estimate
    from clustergrade.api.scores import silhouette_samples as silhouette_samples
    from clustergrade.api.scores import silhouette_score as silhouette_score
    from clustergrade.config import config_context as config_context

__version__ = "0.1.0"

# Each name is imported on first use, so that the command and small calls start quickly.
_HOMES = {
    "config_context": "config",
    "silhouette_score": "api.scores",
    "silhouette_samples": "api.scores",
    "silhouette_estimate": "api.scores",
    "davies_bouldin_score": "api.scores",
    "calinski_harabasz_score": "api.scores",
    "dunn_score": "api.scores",
    "inertia_score": "api.scores",
    "dbcv_score": "api.scores",
    "neighbour_purity_score": "api.scores",
    "modularity_score": "api.scores",
    "scorer": "api.scorer",
    "grade": "api.grade",
    "Grade": "api.grade",
    "compare": "api.compare",
    "Comparison": "api.compare",
    "find": "api.find",
    "Recommendation": "api.find",
    "load_model": "api.saved.model",
    "Model": "api.saved.model",
    "assign": "api.saved.assign",
    "Assignment": "api.saved.assign",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'clustergrade' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"clustergrade.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
