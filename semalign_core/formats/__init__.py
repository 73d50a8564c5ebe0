"""The file formats.

`codecs` is the table of them, and `corpus` reads and writes by that table. `amr`, `sbn`, `pairs`, `umr` and `jsonl` are
the formats themselves. `decoding`, `lines`, `table`, `metadata` and `penman` are what their readers share, and
`origins`, `losses`, `output` and `replacement` see to it that writing loses nothing unnoticed.
"""
