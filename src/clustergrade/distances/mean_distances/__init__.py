"""Each row's mean distance to clusters, which is all that the silhouette needs.
Start at ``plan``, which picks the cheapest exact method.
"""
