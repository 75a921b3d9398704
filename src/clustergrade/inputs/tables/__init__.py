"""A table as typed columns, and the labels that belong to its rows.
``table.load_table`` is the one way in, for a file, a data frame or an array.
"""
