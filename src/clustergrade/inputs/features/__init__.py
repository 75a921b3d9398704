"""Which columns and rows are clustered on, and the matrix that they make."""
