"""Parsers: train one on a corpus, and turn sentences into graphs."""
