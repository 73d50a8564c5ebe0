"""What users do with stored corpora. Pages, commands and the API reach all of it through `Project`."""

from semalign_core.project.project import Project
from semalign_core.store.database import StoreUnavailable

__all__ = ["Project", "StoreUnavailable"]
