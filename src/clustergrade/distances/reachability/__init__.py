"""Core distances and spanning trees under mutual reachability, for DBCV."""
