"""Metrics for AMR, DRS, alignments and agreement, counted for each sentence and summed afterwards.

`tasks` is the way in for files. It has `pairing` match the records, `amr`, `drs` or `alignments` count each pair, and
`report` lay out the figures. `smatch` is the exact solver.
"""
