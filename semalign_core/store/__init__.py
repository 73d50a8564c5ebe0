"""Corpora, proposals and decisions, kept in a database."""
