"""The compiled loops, and how they are compiled and cached.
Start at ``packing.register_tile``, the microkernel that ``pairwise`` calls.
"""
