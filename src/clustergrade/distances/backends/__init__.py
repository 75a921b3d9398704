"""A back end measures one tile: every pair between two blocks of rows."""
