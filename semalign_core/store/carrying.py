"""Moved to `remapping`."""

from semalign_core.store.remapping import Outcome, outcomes

__all__ = ["Outcome", "outcomes"]
