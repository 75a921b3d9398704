"""One short file per index, reading like its formula from summaries that the engine supplies.
Start at ``registry``, which lists them, and ``scoresheet``, which computes them for a labeling.
"""
