"""The bounded stand-in for the data that all three verbs judge: its rows, axes and neighbours.

Start at subsample.py.
"""
