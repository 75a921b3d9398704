"""How people spell names, numbers and gaps.
The readers of files and of data frames share these spellings.
"""
