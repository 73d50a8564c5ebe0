"""Imports that finish by themselves and can be undone, and ids of any length."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.drop_index("items_by_label", "items")
        op.create_index("items_by_label_hash", "items", ["label"], postgresql_using="hash")
    op.create_table(
        "imports",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("corpus_id", sa.Integer, sa.ForeignKey("corpora.id"), nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("stage", sa.Text, nullable=False),
        sa.Column("done", sa.Integer, nullable=False),
        sa.Column("report", sa.Text, nullable=False),
        sa.Column("learnt", sa.Text),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "import_changes",
        sa.Column("import_id", sa.Integer, sa.ForeignKey("imports.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("item_id", sa.Integer),
        sa.Column("version", sa.Integer),
        sa.Column("digest", sa.Text),
        sa.Column("content", sa.Text),
    )
