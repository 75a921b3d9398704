"""The engine: summaries of distances between rows, with no statistics in it.
Start at ``space`` (rows under a metric) and ``partition`` (those rows in clusters).
"""
