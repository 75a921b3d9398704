"""From a metric's name to rows in a form that is safe to measure, and a back end for them.
Start at ``dispatch.geometry_for``, where a new metric is added.
"""
