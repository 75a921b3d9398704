"""What each cluster is like: its figures, its profile and its place on the map.
It describes a given partition, and has no part in choosing or judging one.
"""
