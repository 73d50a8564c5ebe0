"""A convention for each corpus, the aligner's models, and the confidence that a node has no word."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("corpora", sa.Column("convention", sa.Text, nullable=False, server_default='"jamr"'))
    op.add_column("items", sa.Column("convention", sa.Text, nullable=False, server_default="jamr"))
    op.add_column("items", sa.Column("unlinked", sa.Text, nullable=False, server_default="{}"))
    op.create_table(
        "models",
        sa.Column("corpus_id", sa.Integer, sa.ForeignKey("corpora.id"), primary_key=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("convention", sa.Text, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
    )
    op.create_table(
        "learners",
        sa.Column("corpus_id", sa.Integer, sa.ForeignKey("corpora.id"), primary_key=True),
        sa.Column("annotator", sa.Text, primary_key=True),
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("convention", sa.Text, nullable=False),
        sa.Column("sentences", sa.Integer, nullable=False),
        sa.Column("f1", sa.Float, nullable=False),
        sa.Column("untrained_f1", sa.Float, nullable=False),
        sa.Column("ranking", sa.Text, nullable=False),
        sa.Column("model", sa.Text, nullable=False),
    )
    _mark_umr_corpora(op.get_bind())


def _mark_umr_corpora(connection: sa.Connection) -> None:
    first_record = sa.text("SELECT record FROM items WHERE corpus_id = :id AND readable ORDER BY position LIMIT 1")
    for corpus_id in connection.scalars(sa.text("SELECT id FROM corpora")).all():
        if json.loads(connection.scalar(first_record, {"id": corpus_id}) or "{}").get("blocks", {}).get("head"):
            connection.execute(sa.text("""UPDATE corpora SET convention = '"umr"' WHERE id = :id"""), {"id": corpus_id})
