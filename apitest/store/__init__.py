"""The database, which is the only truth: its tables, and every query."""
