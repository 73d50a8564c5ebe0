"""English and Chinese sentence pairs: their tables, parallel text, word links and name dictionaries.

`reader` cuts a table into rows, `rows` checks each, and `writer` gives every column back with SemAlign's added.
"""
