"""Matrices and labels, checked once and read in bounded blocks."""
