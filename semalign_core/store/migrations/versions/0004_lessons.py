"""Teachers' lessons and sets, and learners' work."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_EXERCISE = ("learner", "lesson", "exercise")


def upgrade() -> None:
    op.create_table(
        "lessons",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("content", sa.Text, nullable=False),
        sa.Column("is_open", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "exercise_work",
        *(sa.Column(name, sa.Text, primary_key=True) for name in _EXERCISE),
        sa.Column("draft", sa.Text),
        sa.Column("hints", sa.Integer, nullable=False, server_default="0"),
        sa.Column("saw_solution", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    op.create_table(
        "exercise_checks",
        sa.Column("id", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in (*_EXERCISE, "answer")),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )
    op.create_index("exercise_checks_by_learner", "exercise_checks", ["learner", "lesson", "id"])
