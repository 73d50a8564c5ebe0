"""The database: its tables, transactions and migrations, on SQLite or PostgreSQL. It runs no aligner and no scorer."""
