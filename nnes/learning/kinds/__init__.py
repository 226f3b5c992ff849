"""How each compound kind of column is recognised in a table, and fitted to the cases."""
