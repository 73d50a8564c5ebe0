"""Check graphs."""

import warnings
from collections.abc import Collection, Iterable
from os import PathLike
from pathlib import Path

from semalign.arguments import FileName, loaded
from semalign_core.check import Lexicon, read_lexicon
from semalign_core.check.corpus import Fault, Report
from semalign_core.formats.corpus import as_pieces
from semalign_core.model import AnyRecord


def load_frames(path: FileName | Iterable[FileName]) -> Lexicon:
    """Read PropBank-style frames or WordNet from folders or archives, for several calls of `check` to share."""
    return read_lexicon(map(Path, [path] if isinstance(path, str | PathLike) else path))


def check(
    records: Iterable[AnyRecord],
    frames: Lexicon | FileName | Iterable[FileName] = (),
    *,
    ignore: Collection[str] = (),
    everything: bool = False,
) -> list[Fault]:
    """List the faults in graphs, as `semalign check` does. What a lexicon's poor coverage excuses is a warning.

    >>> from semalign import loads
    >>> [fault[:4] for fault in check(loads("# ::id a\\n# ::snt Otters swim\\n(s / swim-01 :AGR0 (o / otter))"))]
    [('a', 's :AGR0 o', 'unknown-role', 'AMR has no role :AGR0; write :ARG0')]
    """
    lexicon = frames if isinstance(frames, Lexicon) else load_frames(frames)
    ignored = [ignore] if isinstance(ignore, str) else ignore
    report = Report(as_pieces(loaded(records)), lexicon, everything=everything, ignored=ignored)
    for note in report.notes:
        warnings.warn(note, stacklevel=2)
    return list(report)
