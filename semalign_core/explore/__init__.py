"""Search a corpus, and count what its links say."""
