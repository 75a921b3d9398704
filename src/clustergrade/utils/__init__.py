"""Small things that every layer uses: array types, wording and lazy attributes."""
