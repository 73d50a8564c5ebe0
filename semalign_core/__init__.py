"""SemAlign: align sentences with their meaning graphs."""
