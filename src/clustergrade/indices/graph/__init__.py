"""Indices that ask only who a row's nearest neighbours are, and so suit wide data."""
