"""The old name of `contexts`, until fit.py has switched."""

from semalign_core.names.contexts import NameContext

Mention = NameContext
