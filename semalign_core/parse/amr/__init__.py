"""An AMR parser that learns from alignments: concept fragments from spans, then the relations between them."""
