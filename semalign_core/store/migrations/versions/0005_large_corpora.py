"""Imports in slices, search indexes in parts, and queues that do not scan the corpus."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("corpora", sa.Column("loading_at", sa.DateTime))
    op.create_index("states_by_status", "states", ["corpus_id", "annotator", "status", "item_id"])
    op.drop_index("items_by_sureness", "items")
    op.create_index("items_by_sureness", "items", ["corpus_id", "has_work", "sureness", "position", "readable"])
    op.drop_table("indexes")  # they are built again when needed
    op.create_table(
        "indexes",
        sa.Column("corpus_id", sa.Integer, sa.ForeignKey("corpora.id"), primary_key=True),
        sa.Column("owner", sa.Text, primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("format", sa.Text, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
