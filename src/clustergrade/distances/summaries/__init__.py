"""Figures of whole clusters: moments, centroids, and the closest and widest pairs."""
