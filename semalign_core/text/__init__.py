"""Languages, tokens, lemmas and numbers."""
