"""Core distances and minimum spanning trees under mutual reachability, for DBCV.
Start at ``boruvka``; ``state`` holds the records and the rule for ties.
"""
