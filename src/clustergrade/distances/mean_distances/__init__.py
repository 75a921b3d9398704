"""Each row's mean distance to clusters, which is all that the silhouette needs."""
