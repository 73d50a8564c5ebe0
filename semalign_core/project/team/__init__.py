"""Accounts, assignment, adjudication and the gold of a team."""
