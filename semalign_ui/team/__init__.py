"""The parts of the Team and Agreement pages."""
