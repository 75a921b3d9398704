"""The rule by which ``find`` and ``compare`` choose, and the verdict of all three verbs.

Start at ranking.py and verdict.py.
"""
