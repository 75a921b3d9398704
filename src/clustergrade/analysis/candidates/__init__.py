"""The clustering algorithms that ``find`` tries, and how their fits reach every row.

Start at registry.py.
"""
