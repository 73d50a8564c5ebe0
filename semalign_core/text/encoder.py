"""Word vectors from a Hugging Face encoder."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from semalign_core.errors import SemAlignError
from semalign_core.extras import import_extra
from semalign_core.text.language import Language

SUGGESTED_ENCODER = "sentence-transformers/LaBSE"
_BATCH = 256


class Encoder:
    """Encodes each word by itself, so that a word has one vector and costs time only once."""

    def __init__(self, name: str, language: Language) -> None:
        self.name = name
        self._torch = import_extra("torch", "neural")
        self._tokeniser, self._model = _load_model(name)
        self._vectors: dict[str, Any] = {}
        # An encoder's vectors all lean one way. Without that lean, unrelated words have a cosine near 0.
        cues = [" ".join(cue.words) for listed in language.cues("triggers").values() for cue in listed]
        self._centre = self._encode(sorted({*cues, *language.cues("triggers")})).mean(0)

    def vectors(self, words: Iterable[str]) -> dict[str, Any]:
        """Return a vector of length 1 for each word."""
        wanted = set(words)
        new = sorted(wanted - self._vectors.keys(), key=lambda word: (len(word), word))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            centred = self._torch.nn.functional.normalize(self._encode(batch) - self._centre)
            self._vectors.update(zip(batch, centred.numpy(), strict=True))
        return {word: self._vectors[word] for word in wanted}

    def _encode(self, words: list[str]) -> Any:
        spaced = [word.replace("-", " ") for word in words]
        inputs = self._tokeniser(spaced, padding=True, truncation=True, max_length=16, return_tensors="pt")
        with self._torch.inference_mode():
            states, mask = self._model(**inputs).last_hidden_state, inputs["attention_mask"].unsqueeze(-1)
            return ((states * mask).sum(1) / mask.sum(1)).float()


@lru_cache(maxsize=4)
def load_encoder(name: str, language: Language) -> Encoder:
    """Load an encoder by its name on huggingface.co, or from a folder."""
    return Encoder(name, language)


@lru_cache(maxsize=1)
def _load_model(name: str) -> tuple[Any, Any]:
    transformers = import_extra("transformers", "neural")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokeniser = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(name, trust_remote_code=False).eval()
    except (OSError, ValueError) as error:
        raise SemAlignError(f"Cannot load the encoder {name}: {' '.join(str(error).split())[:300]}") from None
    if model.config.is_encoder_decoder or tokeniser.pad_token is None:
        raise SemAlignError(f"{name} is not an encoder; try {SUGGESTED_ENCODER}")
    return tokeniser, model
