"""Turns a file as people save it into named columns of cell text, a typed frame or an array.
``read.read_file`` picks the reader; what the cells mean is decided in ``tables``.
"""
