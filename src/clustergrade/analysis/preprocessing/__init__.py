"""What makes columns comparable before ``find`` clusters them.
``pipeline.prepare`` fits plain arrays, with which new rows get the same treatment.
"""
