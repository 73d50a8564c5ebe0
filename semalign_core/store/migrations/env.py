"""Run migrations on the connection that `Store` hands over."""

from alembic import context

from semalign_core.store.schema import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
context.run_migrations()
