"""Lessons, their marks, and the aligner at work."""
