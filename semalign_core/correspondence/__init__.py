"""What in one version of a record is what in another."""
