"""Change a record: `edit` makes the new version, `diff` compares it with the old, and `remap` moves the links."""

from semalign_core.repair.diff import ElementMap
from semalign_core.repair.edit import as_kept, graph_text, read_edited_drs, reread, revise, sbn_lines
from semalign_core.repair.remap import Change, remap_links

__all__ = [
    "Change",
    "ElementMap",
    "as_kept",
    "graph_text",
    "read_edited_drs",
    "remap_links",
    "reread",
    "revise",
    "sbn_lines",
]
