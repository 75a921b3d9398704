"""A table as typed columns, and the labels that belong to its rows."""
