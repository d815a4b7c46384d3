"""A user's table: its header, the column of its ids, and the columns that are samples."""
