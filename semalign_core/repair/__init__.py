"""Change a record, and carry its links over."""
