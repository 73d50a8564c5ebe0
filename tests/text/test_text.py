import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.align.corpus import align
from semalign_core.align.methods import Method, Settings, make_aligner
from semalign_core.errors import SemAlignError
from semalign_core.parse.amr.training import train_model
from semalign_core.parse.models import find_model
from semalign_core.paths import RESOURCES
from semalign_core.text.language import language_codes, load_language
from semalign_core.text.numbers import find_numbers
from semalign_core.text.tokeniser import likely_language, tokenise
from tests.names.support import tiny_bert
from tests.parse.amr_corpus import TRAINING, as_corpus
from tests.support import ROOT, aligner_for, read, spell


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("pt", "Via-me e quis ouvi-la.", "Via - me e quis ouvi - la ."),
        ("pt", "Na segunda-feira, os recém-casados...", "Na segunda-feira , os recém-casados ..."),
        ("pt", "Dir-lhe-ei: dá-se-lhe o guarda-chuva", "Dir - lhe - ei : dá - se - lhe o guarda-chuva"),
        ("pt", "O Sr. Lima viu um bem-te-vi d'água", "O Sr. Lima viu um bem-te-vi d'água"),
        ("pt", "R$1.200,50 (12%) às 18:30 em www.lontra.org/a.", "R$ 1.200,50 ( 12 % ) às 18:30 em www.lontra.org/a ."),
        ("en", "Tom's dog doesn’t swim; it can't.", "Tom 's dog does n’t swim ; it ca n't ."),
        ("en", "A well-known U.S. firm, at six o'clock", "A well-known U.S. firm , at six o'clock"),
        ("zh", "小林住在南京。", "小林 住 在 南京 。"),
    ],
)
def test_tokens(language, text, tokens):
    assert tokenise(text, load_language(language)).words == tokens.split()


@given(st.text("aoslmeçÉ1小林'’-.,:@$ \u00a0\t😀"), st.sampled_from(language_codes()))
def test_tokens_cover_the_text_at_their_offsets(text, language):
    tokens = tokenise(text, load_language(language)).tokens
    assert [text[token.start : token.end] for token in tokens] == [token.text for token in tokens]
    assert "".join(token.text for token in tokens) == "".join(text.split())


@pytest.mark.parametrize(
    ("language", "words", "value"),
    [
        ("pt", "duzentos e cinqüenta mil", 250_000),
        ("pt", "1,5 milhão", 1_500_000),
        ("pt", "2.500", 2500),
        ("pt", "vigésima", 20),
        ("en", "forty - two", 42),
        ("en", "3rd", 3),
        ("en", "3/4", 0.75),
        ("zh", "三百二十五", 325),
        ("zh", "第两", 2),
    ],
)
def test_numbers(language, words, value):
    [number] = [n for n in find_numbers(words.split(), load_language(language)) if n.whole]
    assert (number.start, number.end, value in number.values) == (0, len(words.split()), True)


@pytest.mark.parametrize("code", ["pt", "en", "zh"])
def test_a_corpus_shows_its_language(code):
    assert likely_language(read((RESOURCES / code / "samples.amr").read_text("utf-8"))) == code


def test_an_unclear_language_is_asked_for():
    with pytest.raises(SemAlignError, match="choose it"):
        likely_language(read("# ::snt 1984\n(l / livro)"))


@pytest.fixture
def add_language(tmp_path, monkeypatch):
    for code in language_codes():
        (tmp_path / code).mkdir()
        shutil.copy(RESOURCES / code / "language.toml", tmp_path / code)

    def add(text, code="es"):
        (tmp_path / code).mkdir()
        (tmp_path / code / "language.toml").write_text(text, "utf-8-sig", newline="\r\n")

    monkeypatch.setattr("semalign_core.text.language.RESOURCES", tmp_path)
    yield add
    load_language.cache_clear()


def test_the_manuals_new_language_aligns(add_language):
    add_language((ROOT / "docs" / "languages.md").read_text("utf-8").split("```")[1].removeprefix("toml"))
    text = "# ::snt Mis dos nutrias jamás nadan.\n(n / nadar-01 :polarity - :ARG0 (o / nutria :quant 2 :poss (y / yo)))"
    [record] = align(read(text), aligner_for("es"))
    assert spell(record) == ["Mis=yo", "dos=2", "nutrias=nutria", "jamás=-", "nadan=nadar-01"]


BARE = 'name = "Arapaho"\ndrops_subjects = true\n'
DATED = """# ::snt Otterville betee 12 1,500
(b / betee-01 :ARG0 (c / city :name (n / name :op1 "Ottervile")) :quant 1500 :time (d / date-entity :month 12))"""


@pytest.mark.parametrize("method", ["semalign", "rules", "statistical"])
def test_a_language_that_no_library_knows_aligns(add_language, method):
    add_language(BARE, "arp")
    [record] = align(read(DATED), make_aligner("arp", Method(method)))
    assert method == "statistical" or {"betee=betee-01", "12=date-entity+12"} <= set(spell(record))
    assert record.layer().alignments


def test_a_parser_is_trained_for_a_language_that_no_library_knows(add_language, tmp_path):
    add_language(BARE, "arp")
    train_model(read(as_corpus(TRAINING) + "\n" + DATED), "arp", tmp_path / "model")
    [parsed] = find_model(tmp_path / "model").load().parse(["gato 2,5"])
    assert "gato" in parsed.graph.text


def test_an_encoder_serves_a_language_without_word_lists(add_language, tmp_path):
    add_language(BARE, "arp")
    settings = Settings(encoder=tiny_bert(tmp_path / "bert", "abet"))
    [record] = align(read(DATED), make_aligner("arp", settings=settings))
    assert "betee=betee-01" in spell(record)


def test_a_pronoun_may_lack_a_case(add_language):
    add_language(BARE + '[pronouns]\ni = { subject = "neneeninoo" }', "arp")
    [record] = align(read("# ::snt neneeninoo\n(i / i)"), aligner_for("arp"))
    assert spell(record) == ["neneeninoo=i"]


def test_a_language_without_a_dictionary_claims_no_chinese_words(add_language):
    add_language(BARE, "arp")
    assert likely_language(read("# ::snt 游泳\n(y / 游泳-01)")) == "zh"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('name = "Spanish"', "must set drops_subjects"),
        ("name = ", "line 1"),
        (BARE + 'lemmatiser = "arp"', "simplemma has no language arp"),
        (BARE + 'stemmer = "arapaho"', "Snowball has no language arapaho"),
        (BARE + 'number_words = "arp"', "text2num has no language arp"),
    ],
)
def test_a_faulty_language_file_is_named(add_language, text, cause):
    add_language(text + "\n")
    with pytest.raises(SemAlignError, match=rf"language\.toml: .*{cause}"):
        load_language("es")
