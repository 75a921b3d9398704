"""Small things that every layer uses: wording, lazy attributes and type aliases.
``typing`` names the arrays that the layers pass to one another.
"""
