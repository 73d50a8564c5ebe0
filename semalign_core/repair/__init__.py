"""Change a record: `edit` makes the new version, `diff` compares it with the old, and `remap` moves the links."""
