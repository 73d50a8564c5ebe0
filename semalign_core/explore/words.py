"""Find words and phrases, however the sentence was cut into tokens."""

import re

import numpy as np

from semalign_core.explore.columns import Ints
from semalign_core.explore.index import Index
from semalign_core.explore.query import Text

_HAN = "\u3400-\u9fff\U00020000-\U0003134f"
_PIECE = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+|\S")


def find_words(index: Index, text: Text) -> tuple[Ints, Ints]:
    """Return the first token and the length of each occurrence. Unless the text is exact, a lemma finds its forms."""
    tokens, accepts = index.tokens, text.test()
    is_whole = tokens.where("word", accepts)
    if not text.is_exact:
        is_whole |= tokens.where("lemma", accepts)
    whole = np.flatnonzero(is_whole)
    found = [(whole, np.ones(len(whole), int))]
    found += [_across_tokens(index, choice) for choice in text.choices if len(_PIECE.findall(choice)) > 1]
    return np.concatenate([starts for starts, _ in found]), np.concatenate([lengths for _, lengths in found])


def has_han(text: str) -> bool:
    return bool(re.search(f"[{_HAN}]", text))


def _across_tokens(index: Index, phrase: str) -> tuple[Ints, Ints]:
    """Find two or more tokens that spell the phrase when spaces are ignored."""
    tokens, letters = index.tokens, phrase.replace(" ", "")
    words, sentence = tokens["word"], np.append(tokens.sentence, -1)
    parts = {code: word for code, word in enumerate(tokens.texts["word"]) if word in letters and word != letters}
    starts = np.flatnonzero(np.isin(words, [code for code, word in parts.items() if letters.startswith(word)]))
    spelt = np.zeros(len(starts), int)
    found = [(starts[:0], starts[:0])]
    for length in range(1, len(letters) + 1):
        if not len(starts):
            break
        steps, step = np.unique(spelt * len(tokens.texts["word"]) + words[starts + length - 1], return_inverse=True)
        tried = (divmod(key, len(tokens.texts["word"])) for key in steps.tolist())
        reached = [at + len(parts[c]) if c in parts and letters.startswith(parts[c], at) else -1 for at, c in tried]
        spelt = np.array(reached)[step]
        done = starts[spelt == len(letters)]
        found.append((done, np.full(len(done), length)))
        goes_on = (spelt > 0) & (spelt < len(letters)) & (sentence[starts + length] == sentence[starts])
        starts, spelt = starts[goes_on], spelt[goes_on]
    return np.concatenate([starts for starts, _ in found]), np.concatenate([lengths for _, lengths in found])
