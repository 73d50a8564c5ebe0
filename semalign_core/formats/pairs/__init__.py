"""English and Chinese sentence pairs, their name dictionaries and word links."""
