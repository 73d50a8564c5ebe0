"""What users do with stored corpora. Pages, commands and the API reach all of it through `Project`."""

from semalign_core.project.project import Project

__all__ = ["Project"]
