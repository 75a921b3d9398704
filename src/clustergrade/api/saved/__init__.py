"""A saved model and what is done with it next month: assigning new rows, and refitting."""
