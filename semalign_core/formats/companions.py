"""Keep what a file says about a record, its header and UMR's blocks, true when the record changes."""

import json
import re

from semalign_core.correspondence.words import WordMap
from semalign_core.formats import metadata
from semalign_core.sentence import Sentence

_SENTENCE_KEY = re.compile(r"(snt|tok)(-.*)?")
_PER_TOKEN_KEY = re.compile(r"(tokens|lemmas?|[ux]?pos|ner)([-_].*)?")
_UMR_NUMBER_LINE = re.compile(r"(#\s*::\s*snt\d+\s+)(.+)")
_GLOSS = re.compile(r"((?![^:]*(?:sentence|translation))[^:]+:)(.*)", re.IGNORECASE)
_UMR_VARIABLE = re.compile(r"(?<![^\s(])s\d+[^\s()]+")


def revise_header(header: tuple[str, ...], old: Sentence, new: Sentence, words: WordMap) -> tuple[str, ...]:
    """Rewrite the fields that repeat the sentence or have an entry for each token. Other lines stay as they came."""

    def revised(key: str, value: str) -> str:
        if _SENTENCE_KEY.fullmatch(key) or key == "tokens":
            value = _restated(value, old, new, prefer_words=key.startswith("tok"))
        if not _PER_TOKEN_KEY.fullmatch(key) or old.words == new.words or value.split() == new.words:
            return value
        if cells := metadata.json_list(value):
            if len(cells) != len(old.words):
                return value
            return json.dumps(new.words if cells == old.words else words.carry(cells), ensure_ascii=False)
        return " ".join(words.carry(cells)) if len(cells := value.split()) == len(old.words) else value

    lines = []
    for line in header:
        before = metadata.fields(line)
        after = [(key, revised(key, value)) for key, value in before]
        lines.append(line if after == before else metadata.comment(after))
    return tuple(lines)


def revise_umr_head(head: str, old: Sentence, new: Sentence) -> str:
    """Rewrite the sentence after `# :: snt1`. New tokens alone leave it, since a `Words:` line can hold those."""
    if old.text == new.text:
        return head
    return _UMR_NUMBER_LINE.sub(lambda line: line[1] + _restated(line[2], old, new, prefer_words=False), head)


def revise_glosses(glosses: str, old: Sentence, words: WordMap) -> str:
    def revised(line: str) -> str:
        gloss = _GLOSS.fullmatch(line)
        if not gloss or len(cells := gloss[2].split()) != len(old.words) or words.carry(cells) == cells:
            return line
        return " ".join([gloss[1], *words.carry(cells)])

    return "\n".join(map(revised, glosses.split("\n")))


def rename_variables(document: str, names: dict[str, str]) -> str:
    """Rename variables in a document-level annotation."""
    return _UMR_VARIABLE.sub(lambda variable: names.get(variable[0], variable[0]), document)


def variables_in(document: str) -> set[str]:
    return set(_UMR_VARIABLE.findall(document))


def _restated(value: str, old: Sentence, new: Sentence, *, prefer_words: bool) -> str:
    """A value that is neither the text nor the tokens, such as a translation, is left alone."""
    forms = [(old.text, new.text), (" ".join(old.words), " ".join(new.words))]
    for before, after in reversed(forms) if prefer_words else forms:
        if value.split() == before.split():
            return value if before == after else after
    return value
