"""What each cluster is like: its figures, its profile and its place on the map."""
