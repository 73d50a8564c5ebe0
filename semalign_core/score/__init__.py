"""Metrics: counted for each sentence, and summed afterwards."""
