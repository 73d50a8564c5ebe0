"""Refit `resources/aligner/weights.json`. Needs ../shared/data and the neural extra.

python -m benchmarks.refit
"""

import json

from benchmarks.references import reference, samples, samples_with_english_concepts
from semalign_core.align.default.aligner import WEIGHTS_FILE
from semalign_core.align.default.fit import Reference, fit, fit_encoder
from semalign_core.text.encoder import SUGGESTED_ENCODER
from semalign_core.text.language import load_language


def references() -> list[Reference]:
    return [
        Reference(load_language(code), records)
        for code in ("pt", "en")
        for records in (reference(code, held_out=False), samples(code))
    ]


if __name__ == "__main__":
    translated = Reference(load_language("pt"), samples_with_english_concepts("pt")[::2])
    weights = fit_encoder([*references(), translated], fit(references()), SUGGESTED_ENCODER)
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=0, ensure_ascii=False, sort_keys=True) + "\n", "utf-8")
