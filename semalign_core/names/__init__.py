"""Replace the English names of a DRS with those of its Chinese translation."""
