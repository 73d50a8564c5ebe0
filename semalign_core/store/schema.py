"""The tables. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import Boolean, Column, DateTime, Float, ForeignKey, Index, Integer, MetaData, Table, Text

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "uq": "uq_%(table_name)s_%(column_0_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
    }
)
COUNT_COLUMNS = [f"{metric}_{side}" for metric in ("span", "link") for side in ("matched", "pred", "gold")]

corpora = Table(
    "corpora",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("uid", Text, nullable=False),  # tells corpora apart across databases, for the browser's outbox
    Column("name", Text, nullable=False),
    Column("live_name", Text, unique=True),  # null once removed, which frees the name
    Column("language", Text, nullable=False),
    Column("is_drs", Boolean, nullable=False),
    Column("item_count", Integer, nullable=False),
    Column("bad_count", Integer, nullable=False),
    Column("problem_count", Integer, nullable=False),
    Column("revision", Integer, nullable=False),  # rises whenever items or proposals change
    Column("created_at", DateTime, nullable=False),
)

# What the default aligner learnt from the corpus itself.
knowledge = Table(
    "knowledge",
    metadata,
    Column("corpus_id", ForeignKey("corpora.id"), primary_key=True),
    Column("learnt", Text, nullable=False),
)

items = Table(
    "items",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("corpus_id", ForeignKey("corpora.id"), nullable=False),
    Column("position", Integer, nullable=False),
    Column("label", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("readable", Boolean, nullable=False),
    Column("sureness", Float, nullable=False),
    Column("method", Text, nullable=False),
    Column("method_tags", Text, nullable=False),
    Column("problems", Text),
    Column("proposal", Text, nullable=False),
    Column("record", Text, nullable=False),
    Index("items_by_label", "corpus_id", "label", unique=True),
    Index("items_by_position", "corpus_id", "position", "readable"),
    Index("items_by_sureness", "corpus_id", "sureness", "position", "readable"),
    sqlite_autoincrement=True,  # an open tab must never find another item under an id it holds
)

# Only ever appended to.
decisions = Table(
    "decisions",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("uid", Text, nullable=False, unique=True),
    Column("corpus_id", ForeignKey("corpora.id"), nullable=False),
    Column("item_id", ForeignKey("items.id"), nullable=False),
    Column("annotator", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("note", Text, nullable=False),
    Column("base", Text),
    Column("reverses", Text),
    Column("stale", Boolean, nullable=False),
    Column("made_at", DateTime, nullable=False),
    Column("links", Text),
    Column("shown", Text),
    Index("decisions_by_item", "item_id", "annotator", "id"),
    Index("decisions_by_annotator", "corpus_id", "annotator", "id"),
)

# The next two follow from the decisions, and change in the same transaction, so that no page has to read them all.
states = Table(
    "states",
    metadata,
    Column("item_id", ForeignKey("items.id"), primary_key=True),
    Column("annotator", Text, primary_key=True),
    Column("corpus_id", ForeignKey("corpora.id"), nullable=False),
    Column("decision_id", ForeignKey("decisions.id"), nullable=False),
    Column("status", Text, nullable=False),
    *(Column(name, Integer, nullable=False) for name in COUNT_COLUMNS),
    Index("states_by_decision", "corpus_id", "annotator", "decision_id"),
)

tallies = Table(
    "tallies",
    metadata,
    Column("corpus_id", ForeignKey("corpora.id"), primary_key=True),
    Column("annotator", Text, primary_key=True),
    Column("status", Text, primary_key=True),
    Column("item_count", Integer, nullable=False),
    *(Column(name, Integer, nullable=False) for name in COUNT_COLUMNS),
)

bookmarks = Table(
    "bookmarks",
    metadata,
    Column("corpus_id", ForeignKey("corpora.id"), primary_key=True),
    Column("annotator", Text, primary_key=True),
    Column("label", Text, nullable=False),
    Column("queue_order", Text, nullable=False),
    Column("queue_filter", Text, nullable=False),
    Column("saved_at", DateTime, nullable=False),
)

settings = Table("settings", metadata, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))
