"""When a target with no word of its own belongs in a neighbour's fragment."""

from collections.abc import Callable, Iterator

from semalign_core.align import amr
from semalign_core.align.default.targets import Category, Target
from semalign_core.text.morphology import Morphology, Word

WordOf = Callable[[Target], Word | None]


def find_joins(target: Target, word_of: WordOf, morphology: Morphology) -> Iterator[tuple[Target, str]]:
    """Yield each placed neighbour that a rule of the convention names, with the rule."""
    for neighbour, rule in _structural(target):
        if neighbour and word_of(neighbour):
            yield neighbour, rule
            break
    for neighbour in _carriers(target):
        if (word := word_of(neighbour)) and (affix := _affix_rule(target, neighbour, word, morphology)):
            yield neighbour, affix


def may_join(target: Target) -> bool:
    if not target.children:
        return target.key == "imperative"
    return any(neighbour for neighbour, _ in _structural(target))


def _structural(target: Target) -> Iterator[tuple[Target | None, str]]:
    key, parent = target.key, target.parent
    if not target.children:
        if key == "imperative":
            yield parent, "joins as imperative"
        elif target.role == ":unit" and parent:
            yield parent, "joins as unit"
        return
    yield target.name, "joins its name"
    if key in amr.FRAME_WORDS:
        yield from ((target.child(role), "joins as frame") for role in amr.FRAME_WORDS[key])
    elif key.endswith(("-quantity", "-quant")):
        yield target.child(":unit") or target.child(":scale"), "joins its unit"
        yield target.child(":quant"), "joins its amount"
    elif key == "date-entity":
        for roles in (amr.DATE_PARTS, amr.DATE_CONCEPTS):
            yield from ((child, "joins its date") for child in target.children if child.role in roles)
        yield from ((child, "joins its amount") for child in target.children)
    elif key.endswith("-entity"):
        yield target.child(":value"), "joins its value"
    elif key in amr.UNSPOKEN_HEADS:
        for child in target.children:
            if child.role.startswith(":ARG") and child.role.endswith("-of"):
                yield child, "joins as unspoken head"
        yield from (
            (child, "joins its nationality") for child in target.children if child.name and child.role == ":mod"
        )
        yield from ((child, "joins as bare head") for child in target.children)


def _carriers(target: Target) -> list[Target]:
    """List the neighbours whose word may hold the target as an affix, as *useless* holds `-`."""
    parent = target.parent
    if target.key in amr.POSSIBILITY:
        return [*target.children, parent] if parent else target.children
    if parent is None:
        return []
    if target.category is Category.NEGATION:
        return [parent, *(sibling for sibling in parent.children if sibling is not target)]
    if target.key in amr.DEGREE or target.role == ":degree":
        return [parent.child(":ARG2") or parent] if parent.key in amr.FRAME_WORDS else [parent]
    is_commanded = target.category is Category.PRONOUN and any(c.key == "imperative" for c in parent.children)
    return [parent] if is_commanded and target.role in (":ARG0", ":ARG1") else []


def _affix_rule(target: Target, neighbour: Target, word: Word, morphology: Morphology) -> str:
    form, language = word.form, morphology.language
    is_altered = neighbour.key not in word.lemmas
    if target.category is Category.PRONOUN:
        return "joins as commanded" if target.key in language.words("words", "commanded") else ""
    if target.key in amr.POSSIBILITY:
        return "joins as suffix" if is_altered and form.endswith(morphology.affixes("possibility")) else ""
    if target.category is not Category.NEGATION:
        is_graded = form != neighbour.key and form.endswith(morphology.affixes("degree"))
        return "joins as degree" if is_graded or form in language.words("words", "comparatives") else ""
    if form in language.words("words", "negative"):
        return "joins a negative word"
    if neighbour is not target.parent or not is_altered:
        return ""
    has_prefix = form.startswith(morphology.affixes("negative_prefixes")) and form[:3] != neighbour.key[:3]
    if has_prefix or form.endswith(morphology.affixes("negative_suffixes")):
        return "joins as negative affix"
    return "joins as opposite" if form[:3] != neighbour.key[:3] else ""
