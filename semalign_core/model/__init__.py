"""Graphs, sentences, links, records and decisions, as values."""
