"""Names corpora, record versions, accounts and assignments; counts become JSON."""

import hashlib
import json
from collections import Counter, defaultdict

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_COUNTS = [f"{metric}_{side}" for metric in ("span", "link") for side in ("matched", "pred", "gold")]


def upgrade() -> None:
    for table, name, kind, default in (
        ("corpora", "is_names", sa.Boolean, sa.false()),
        ("corpora", "idle_count", sa.Integer, "0"),
        ("items", "version", sa.Integer, "0"),
        ("items", "has_work", sa.Boolean, sa.true()),
        ("decisions", "version", sa.Integer, "0"),
        ("decisions", "author", sa.Text, ""),
        ("decisions", "seconds", sa.Float, "0"),
    ):
        op.add_column(table, sa.Column(name, kind(), nullable=False, server_default=default))
    op.add_column("decisions", sa.Column("batch", sa.Text))
    op.create_index("decisions_by_batch", "decisions", ["batch", "item_id"])
    op.create_table(
        "versions",
        _reference("item_id", "items.id", primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("record", "author", "cause")),
        sa.Column("made_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "picks",
        _reference("corpus_id", "corpora.id", primary_key=True),
        sa.Column("annotator", sa.Text, primary_key=True),
        _reference("item_id", "items.id", primary_key=True),
    )
    op.create_table(
        "accounts",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("key_hash", sa.Text, unique=True),
        sa.Column("created_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "sign_ins",
        sa.Column("token_hash", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, sa.ForeignKey("accounts.name"), nullable=False),
        sa.Column("expires_at", sa.DateTime, nullable=False),
    )
    op.create_table(
        "campaigns",
        _reference("corpus_id", "corpora.id", primary_key=True),
        sa.Column("hides_proposals", sa.Boolean, nullable=False),
        sa.Column("plan", sa.Text, nullable=False),
    )
    op.create_table(
        "assignments",
        _reference("item_id", "items.id", primary_key=True),
        sa.Column("annotator", sa.Text, primary_key=True),
        _reference("corpus_id", "corpora.id"),
    )
    op.create_index("assignments_by_annotator", "assignments", ["corpus_id", "annotator", "item_id"])
    _rebuild_states_and_tallies()


def _reference(name: str, target: str, *, primary_key: bool = False) -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey(target), nullable=False, primary_key=primary_key)


def _rebuild_states_and_tallies() -> None:
    query = "SELECT states.*, decisions.links FROM states JOIN decisions ON decisions.id = states.decision_id"
    rows = []
    totals: defaultdict[tuple[int, str], Counter[str]] = defaultdict(Counter)
    for old in op.get_bind().execute(sa.text(query)).mappings().all():
        counts = {old["status"]: 1} | {name: old[name] for name in _COUNTS}
        totals[old["corpus_id"], old["annotator"]].update(counts)
        kept = {name: old[name] for name in ("item_id", "annotator", "corpus_id", "decision_id", "status")}
        digest = _digest(old["links"]) if old["status"] in ("accepted", "changed") else None
        rows.append(kept | {"digest": digest, "counts": json.dumps(counts)})
    op.drop_table("states")
    op.drop_table("tallies")
    states = op.create_table(
        "states",
        _reference("item_id", "items.id", primary_key=True),
        sa.Column("annotator", sa.Text, primary_key=True),
        _reference("corpus_id", "corpora.id"),
        _reference("decision_id", "decisions.id"),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("digest", sa.Text),
        sa.Column("counts", sa.Text, nullable=False),
    )
    op.create_index("states_by_decision", "states", ["corpus_id", "annotator", "decision_id"])
    tallies = op.create_table(
        "tallies",
        _reference("corpus_id", "corpora.id", primary_key=True),
        sa.Column("annotator", sa.Text, primary_key=True),
        sa.Column("counts", sa.Text, nullable=False),
    )
    op.bulk_insert(states, rows)
    op.bulk_insert(
        tallies, [{"corpus_id": key[0], "annotator": key[1], "counts": json.dumps(n)} for key, n in totals.items()]
    )


def _digest(links: str) -> str:
    content = [[link["kind"], link["tokens"], link["elements"], ""] for link in json.loads(links)]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:32]
