"""How the pairs of rows are cut into tiles, and how a tile is evaluated."""
