"""Who runs the work: threads or a Dask cluster, with the libraries held to one thread each.
Start at ``executor.run``.
"""
