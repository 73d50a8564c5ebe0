"""The mapping between two graphs' variables that matches most triples, with a proof that none does better."""
