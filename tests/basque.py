"""A generated corpus of Basque UMR, in a convention that no shipped one has: a verb takes its auxiliaries too."""

import itertools
import random

from semalign_core.model import Alignment

_ANIMALS = ["igaraba", "hontza", "azeri", "otso", "hartz", "katu", "txakur", "arrano"]
_THINGS = ["arrain", "sagar", "ogi", "esne", "gazta", "intxaur", "arrautza", "ezti"]
_VERBS = {"hartu": "hartzen", "ikusi": "ikusten", "bilatu": "bilatzen", "gorde": "gordetzen", "usaindu": "usaintzen"}
_ENDINGS = ["ari da", "hasi da", "egon da"]
_SENTENCES = list(itertools.product(_ANIMALS, _THINGS, _VERBS, _ENDINGS))
random.Random(1).shuffle(_SENTENCES)


def gold(number):
    """Return the links of a sentence, which are counted from 1."""
    spans = {"a": (0,), "t": (1,), "v": (2, 3, 4)}
    return tuple(Alignment(tokens, frozenset({f"s{number}{node}"})) for node, tokens in spans.items())


def corpus(size, linked=0):
    """Return the text of a file in which the first few sentences have their links."""
    return "".join(_block(number, number <= linked) for number in range(1, size + 1))


def _block(number, is_linked):
    animal, thing, verb, ending = _SENTENCES[number]
    subject, direct_object = (noun.removesuffix("a") + "a" for noun in (animal, thing))
    words = f"{subject.capitalize()} {direct_object} {_VERBS[verb]} {ending} ."
    spans = {"v": "3-5", "a": "1-1", "t": "2-2"}
    alignment = "".join(f"s{number}{node}: {span if is_linked else '0-0'}\n" for node, span in spans.items())
    return f"""{"#" * 80}
# meta-info :: sent_id = eu-{number}
# :: snt{number}
Index: 1 2 3 4 5 6
Words: {words}

# sentence level graph:
(s{number}v / {verb}-01
    :actor (s{number}a / {animal})
    :theme (s{number}t / {thing})
    :aspect activity)

# alignment:
{alignment}
# document level annotation:

"""
