"""The default aligner: evidence, a small fitted model, then one-to-one assignment."""
