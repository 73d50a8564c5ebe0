"""Names corpora: sentence pairs whose English names get Chinese spellings."""
