"""Matrices and labels, checked once and read in bounded blocks.
Nothing here knows of files or named columns, and nothing imports pandas.
"""
