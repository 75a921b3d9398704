"""The one test of whether a valley of low density divides two sets of rows, and its two uses.

Start at border.py.
"""
