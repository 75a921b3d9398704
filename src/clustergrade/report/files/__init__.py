"""The files that a run writes: all or none, and over nothing but our own.
A seal in the report tells our unchanged output from a user's file.
"""
