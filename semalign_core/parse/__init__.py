"""Parsers: train one on a corpus, and turn sentences into graphs."""

from semalign_core.parse.models import (
    MANIFEST,
    Model,
    Parser,
    find_model,
    is_part_of_a_model,
    parse_lines,
    read_sentences,
)

__all__ = ["MANIFEST", "Model", "Parser", "find_model", "is_part_of_a_model", "parse_lines", "read_sentences"]
