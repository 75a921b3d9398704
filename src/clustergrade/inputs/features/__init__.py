"""Which columns and rows are clustered on, and the matrix that they make.
``select.choose_columns`` decides, and gives a reason for all that it leaves out.
"""
