"""The silhouette of a stratified sample of the rows, which never loses a cluster."""

import numpy as np

from clustergrade.distances.partition import Partition
from clustergrade.indices.preconditions import total_weight
from clustergrade.indices.silhouette import silhouette, silhouettes


def subsampled_silhouette(
    groups: Partition, sample_size: int, random: np.random.Generator
) -> float:
    total = total_weight(groups)
    if sample_size >= total:
        return silhouette(groups)
    # Rounding the running total keeps the sum of the shares; two rows are the least that has an a.
    shares = np.diff(np.round(np.cumsum(groups.sizes) * sample_size / total), prepend=0)
    wanted = np.minimum(shares.clip(2), groups.sizes).astype(int)
    drawn = []
    for cluster, size in enumerate(groups.sizes):
        members = groups.members(cluster)
        picks = random.choice(int(size), wanted[cluster], replace=False)
        if members.weights is not None:
            picks = np.cumsum(members.weights).searchsorted(picks, "right")
        drawn.append(members.numbers[picks])
    rows, copies = np.unique(np.concatenate(drawn), return_counts=True)
    codes, weights = groups.codes[rows], None if groups.weights is None else copies.astype(float)
    values = silhouettes(Partition(groups.space.subset(rows), codes, weights)).value
    return float((values * copies * (groups.sizes / wanted)[codes]).sum() / total)
