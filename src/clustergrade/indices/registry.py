"""Every index. An entry here brings it to the verbs, the command, the report and the tests."""

from collections.abc import Callable
from typing import NamedTuple

from clustergrade.distances.partition import Partition
from clustergrade.indices.calinski_harabasz import calinski_harabasz
from clustergrade.indices.davies_bouldin import davies_bouldin
from clustergrade.indices.dbcv import dbcv
from clustergrade.indices.dunn import dunn
from clustergrade.indices.graph.modularity import modularities, modularity
from clustergrade.indices.graph.neighbour_purity import neighbour_purity, purities
from clustergrade.indices.inertia import inertia
from clustergrade.indices.silhouette import silhouette
from clustergrade.utils.typing import Doubles


class Index(NamedTuple):
    name: str
    title: str
    compute: Callable[[Partition], float]
    direction: int  # 1 where higher is better, -1 where lower is
    range: str
    reading: str
    euclidean_only: bool = False
    can_choose: bool = True
    takes_weights: bool = True
    by_cluster: Callable[[Partition], Doubles] | None = None

    @property
    def worst(self) -> float:
        """The bad end of the range."""
        low, high = map(float, self.range.split(" to "))
        return low if self.direction > 0 else high


_ALL = (
    Index(
        "silhouette",
        "Silhouette",
        silhouette,
        1,
        "-1 to 1",
        "Higher is better. Near 0 clusters overlap; below 0 rows lie nearer another cluster.",
    ),
    Index(
        "davies_bouldin",
        "Davies-Bouldin",
        davies_bouldin,
        -1,
        "0 to infinity",
        "Lower is better. Near 0 clusters are tight and far apart; above 1 they overlap.",
        euclidean_only=True,
    ),
    Index(
        "dunn",
        "Dunn",
        dunn,
        1,
        "0 to infinity",
        "Higher is better. Above 1 every gap is wider than every cluster; near 0 two touch.",
    ),
    Index(
        "calinski_harabasz",
        "Calinski-Harabasz",
        calinski_harabasz,
        1,
        "0 to infinity",
        "Higher is better; random labels get about 1. Compare it only on the same data.",
        euclidean_only=True,
    ),
    Index(
        "inertia",
        "Inertia",
        inertia,
        -1,
        "0 to infinity",
        "Lower is tighter, and 0 is no spread at all. It falls with every added cluster.",
        euclidean_only=True,
        can_choose=False,
    ),
    Index(
        "dbcv",
        "DBCV",
        dbcv,
        1,
        "-1 to 1",
        "Higher is better. Above 0 clusters of any shape stand apart; below 0 they touch.",
        euclidean_only=True,
        takes_weights=False,
    ),
    Index(
        "neighbour_purity",
        "Neighbour purity",
        neighbour_purity,
        1,
        "0 to 1",
        "The share of a row's 10 nearest that have its label. Merging clusters raises it.",
        can_choose=False,
        by_cluster=purities,
    ),
    Index(
        "modularity",
        "Modularity",
        modularity,
        1,
        "-0.5 to 1",
        "Higher is better. Links between neighbours that stay in a cluster, beyond chance.",
        by_cluster=modularities,
    ),
)
INDICES = {index.name: index for index in _ALL}
