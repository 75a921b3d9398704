"""Moments, centroids, closest and widest pairs, and nearest neighbours.
Each module stands for one summary; most build on ``moments``.
"""
