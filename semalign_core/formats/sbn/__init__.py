"""DRSs in Simplified Box Notation, in each of its layouts."""
