"""How people spell names, numbers and gaps."""
