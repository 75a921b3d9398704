"""A segmentation that outlives its table: model.json, the rule that places rows, and drift.
``format.py`` is what is stored. Every version that was released must keep its meaning.
"""
