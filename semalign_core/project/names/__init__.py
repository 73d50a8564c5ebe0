"""Names corpora: sentence pairs whose English names are given a Chinese spelling, and reviewed.

`rows` maps a pair to a stored record and its names to links. `imports` stores pairs with proposals, `review` has an
annotator's dictionary and decisions on many rows at once, and `exports` writes the tables.
"""
