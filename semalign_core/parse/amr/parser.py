"""The trained parser, which joins the steps' choices into one connected graph, and its files."""

import gzip
import json
import os
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from semalign_core.errors import SemAlignError, blaming
from semalign_core.files import write_whole
from semalign_core.formats import metadata
from semalign_core.formats.penman import read_graph, write_tree
from semalign_core.limits import MAX_SENTENCE_CHARACTERS
from semalign_core.model import AnyRecord, BadRecord, Record
from semalign_core.parse.amr.choice import Chooser
from semalign_core.parse.amr.concepts import Concepts
from semalign_core.parse.amr.context import describe
from semalign_core.parse.amr.edges import Pairs, find_heads, find_roles
from semalign_core.parse.amr.examples import LATER_OPERAND, Analysis
from semalign_core.parse.amr.fragments import Fragment, Part
from semalign_core.parse.amr.reentrancies import Extras
from semalign_core.parse.amr.trees import ROOT
from semalign_core.parse.amr.words import analyse
from semalign_core.parse.models import FORMAT, MANIFEST, find_model
from semalign_core.text import Language, load_language, plain, tokenise
from semalign_core.version import VERSION

MAX_TOKENS = 200
WEIGHTS = "weights.json.gz"
_EMPTY = "(a / amr-empty)"  # what the field's parsers write when they have nothing to say


@dataclass(eq=False)
class _Node:
    label: str
    is_constant: bool
    edges: list[tuple[str, "_Node"]] = field(default_factory=list)

    def link(self, role: str, target: "_Node") -> None:
        if role == LATER_OPERAND:
            taken = {role for role, _ in self.edges}
            role = next(name for number in range(2, len(taken) + 3) if (name := f":op{number}") not in taken)
        if not any(r == role and (t is target or (t.is_constant and t.label == target.label)) for r, t in self.edges):
            self.edges.append((role, target))

    def reaches(self, other: "_Node") -> bool:
        seen, waiting = {self}, [self]
        while waiting:
            fresh = {target for _, target in waiting.pop().edges} - seen
            seen |= fresh
            waiting += fresh
        return other in seen


def to_penman(analysis: Analysis, language: Language) -> str:
    """Join an analysis's pieces into one connected graph with no cycle, and return it in PENMAN."""
    pronouns: dict[Fragment, list[_Node]] = {}

    def nodes_of(fragment: Fragment, *, may_share: bool = True) -> list[_Node]:
        nodes = [_Node(part.label, part.is_constant) for part in fragment]
        for part, node in zip(fragment[1:], nodes[1:], strict=True):
            nodes[part.parent].link(part.role, node)
        is_pronoun = len(fragment) == 1 and fragment[0].label in language.pronouns
        return pronouns.setdefault(fragment, nodes) if is_pronoun and may_share else nodes

    # Only leaves are merged, which can make no cycle.
    pieces = [nodes_of(piece.fragment, may_share=i not in analysis.heads) for i, piece in enumerate(analysis.pieces)]
    for nodes, head, written in zip(pieces, analysis.heads, analysis.roles, strict=True):
        if head != ROOT:
            role, _, part = written.rpartition("@") if "@" in written else (written, "", "")
            inner = [node for index, node in enumerate(pieces[head]) if str(index) == part and not node.is_constant]
            (inner or pieces[head])[0].link(role, nodes[0])
    for source, role, target in analysis.extras:
        node = (nodes_of((Part(target),)) if isinstance(target, str) else pieces[target])[0]
        if not node.reaches(pieces[source][0]):
            pieces[source][0].link(role, node)
    return write_tree(_branch(pieces[analysis.heads.index(ROOT)][0], {}, Counter()), indent=4)


def _branch(node: _Node, variables: dict[_Node, str], letters: Counter[str]) -> Any:
    """Return the node as penman's trees hold it: a constant, a variable that is mentioned again, or a subtree."""
    if node.is_constant or node in variables:
        return variables.get(node, node.label)
    letter = plain(node.label)[:1]
    letter = letter if letter.isascii() and letter.isalpha() else "x"
    letters[letter] += 1
    variables[node] = letter + (str(letters[letter]) if letters[letter] > 1 else "")
    branches = [(role, _branch(target, variables, letters)) for role, target in node.edges]
    return variables[node], [("/", node.label), *branches]


@dataclass(frozen=True)
class AmrParser:
    """A trained parser: concepts, then heads, roles and re-entrancies."""

    concepts: Concepts
    classes: Chooser
    heads: Chooser
    roles: Chooser
    extras: Extras

    @property
    def language(self) -> str:
        return self.concepts.language.definition

    def parse(self, sentences: Sequence[str]) -> list[AnyRecord]:
        """Return a record for each sentence. The source of a bad one holds an empty graph, so that files stay valid."""
        records: list[AnyRecord] = []
        for line, text in enumerate((" ".join(sentence.split()) for sentence in sentences), 1):
            try:
                records.append(self._parse(text))
            except SemAlignError as error:
                source = f"{metadata.comment([('snt', text)])}\n{_EMPTY}"
                records.append(BadRecord.from_error(SemAlignError(error.message), "", line, source, "amr"))
        return records

    def _parse(self, text: str) -> Record:
        language = self.concepts.language
        if not text:
            raise SemAlignError("The line is blank")
        sentence = tokenise(text[: MAX_SENTENCE_CHARACTERS + 1], language)
        if len(text) > MAX_SENTENCE_CHARACTERS or len(sentence.tokens) > MAX_TOKENS:
            limits = f"{MAX_TOKENS} tokens or {MAX_SENTENCE_CHARACTERS:,} characters"
            raise SemAlignError(f"The sentence is over the limit of {limits}; split it")
        words = [analyse(word, language) for word in sentence.words]
        analysis = Analysis(words, self.concepts.find(words))
        if all(piece.top.is_constant for piece in analysis.pieces):
            raise SemAlignError("The line has no words to parse")
        pairs = Pairs(analysis, describe(analysis, self.classes, language))
        analysis.heads = find_heads(pairs, self.heads)
        analysis.roles = find_roles(pairs, self.roles)
        analysis.extras = self.extras.find(pairs)
        return Record("", sentence, read_graph(to_penman(analysis, language)))


def check_destination(folder: Path) -> None:
    """Refuse a folder in which saving would destroy anything but an earlier AMR model."""
    with blaming(folder):
        try:
            nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
            if not nearest.is_dir() or not os.access(nearest, os.W_OK):
                raise SemAlignError(f"A model is a folder, and {nearest} is not one that can be written to")
            is_taken = nearest == folder and any(not path.name.startswith(".") for path in folder.iterdir())
        except OSError as error:
            raise SemAlignError(f"Cannot write it: {error.strerror}") from None
        if is_taken and not (folder / WEIGHTS).is_file():
            raise SemAlignError("This folder holds something other than an AMR model; name a new one")


def save(parser: AmrParser, folder: Path, about: dict[str, Any]) -> None:
    """Write the model, with `about` in its manifest. An earlier one is replaced only once the new one is on disk."""
    check_destination(folder)
    weights = {name: step.to_data() for name, step in vars(parser).items()}
    manifest = {"kind": "amr", "format": FORMAT, "language": parser.language, "semalign": VERSION, **about}
    packed = gzip.compress(json.dumps(weights).encode(), compresslevel=6, mtime=0)
    write_whole({folder / WEIGHTS: [packed], folder / MANIFEST: [f"{json.dumps(manifest, indent=2)}\n".encode()]})


def load(folder: Path) -> AmrParser:
    language = load_language(find_model(folder).language)
    try:
        data = json.loads(gzip.decompress((folder / WEIGHTS).read_bytes()))
        classes, heads, roles = (Chooser.from_data(data[name]) for name in ("classes", "heads", "roles"))
        concepts, extras = Concepts.from_data(data["concepts"], language), Extras.from_data(data["extras"])
        return AmrParser(concepts, classes, heads, roles, extras)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, AttributeError):
        raise SemAlignError(f"Its {WEIGHTS} is damaged; copy or train the model again", file=str(folder)) from None
    except OSError as error:
        raise SemAlignError(f"Cannot read it: {error.strerror}", file=str(folder / WEIGHTS)) from None
