"""Saved search indexes."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "indexes",
        sa.Column("corpus_id", sa.Integer, sa.ForeignKey("corpora.id"), primary_key=True),
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("format", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
