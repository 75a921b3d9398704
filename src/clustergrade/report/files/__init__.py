"""The files that a run writes: all or none, and over nothing but our own."""
