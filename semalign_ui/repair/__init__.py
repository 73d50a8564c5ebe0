"""The parts of the Repair page."""
