"""A back end measures one tile: every pair between two blocks of rows.
Start at ``base.DistanceBackend``; a new one needs only ``table``.
"""
