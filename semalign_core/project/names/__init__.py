"""Names corpora: sentence pairs stored as records."""
