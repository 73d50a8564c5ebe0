"""Lessons, their marking, and the aligner at work."""
