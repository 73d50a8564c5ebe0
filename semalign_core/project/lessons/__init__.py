"""Stored lessons, and the work of learners."""
