import pytest

from semalign_core.paths import RESOURCES
from tests.support import need

pytestmark = pytest.mark.slow
NAMES = RESOURCES / "zh" / "names-sample.tsv"


@pytest.fixture
def slow_encoder(tmp_path):
    """Save an untrained encoder whose tokeniser is written in Python."""
    _, transformers = need("torch"), need("transformers")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *"abc"]
    (tmp_path / "vocab.txt").write_text("\n".join(words))
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 3, "num_attention_heads": 1}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(tmp_path / "slow")
    transformers.BertJapaneseTokenizer(str(tmp_path / "vocab.txt")).save_pretrained(tmp_path / "slow")
    return tmp_path / "slow"


def test_a_slow_tokeniser_is_refused_where_offsets_are_needed(slow_encoder, semalign):
    done = semalign(f"names project {NAMES} --encoder slow -o out.tsv")
    assert (done.returncode, "slow has only a slow tokeniser" in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr


def test_the_drs_parser_names_a_slow_tokeniser_as_the_cause(slow_encoder):
    from semalign_core.errors import SemAlignError
    from semalign_core.parse.drs.neural.encoder import FrozenEncoder

    with pytest.raises(SemAlignError, match="only a slow tokeniser"):
        FrozenEncoder(str(slow_encoder))


def test_a_slow_tokeniser_will_do_for_single_words(slow_encoder):
    from semalign_core.text.encoder import load_encoder
    from semalign_core.text.language import load_language

    assert load_encoder(str(slow_encoder), load_language("en")).vectors(["a"])["a"].shape == (16,)
