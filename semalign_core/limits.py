"""The largest input that is read. Each limit is well above any published corpus."""

MAX_FILE_MEGABYTES = 500
MAX_DEPTH = 200
MAX_NODES = 1000
MAX_SENTENCE_CHARACTERS = 10_000
MAX_GRAPH_CHARACTERS = 500_000
