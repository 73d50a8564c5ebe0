import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.align.corpus import align
from semalign_core.errors import SemAlignError
from semalign_core.paths import RESOURCES
from semalign_core.text.detection import likely_language
from semalign_core.text.language import language_codes, load_language
from semalign_core.text.numbers import find_numbers
from semalign_core.text.tokeniser import tokenise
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
def add_spanish(tmp_path, monkeypatch):
    def add(text):
        (tmp_path / "es").mkdir()
        (tmp_path / "es" / "language.toml").write_text(text, "utf-8-sig", newline="\r\n")

    monkeypatch.setattr("semalign_core.text.language.RESOURCES", tmp_path)
    yield add
    load_language.cache_clear()


def test_the_manuals_new_language_aligns(add_spanish):
    add_spanish((ROOT / "docs" / "languages.md").read_text("utf-8").split("```")[1].removeprefix("toml"))
    text = "# ::snt Mis dos nutrias jamás nadan.\n(n / nadar-01 :polarity - :ARG0 (o / nutria :quant 2 :poss (y / yo)))"
    [record] = align(read(text), aligner_for("es"))
    assert spell(record) == ["Mis=yo", "dos=2", "nutrias=nutria", "jamás=-", "nadan=nadar-01"]


@pytest.mark.parametrize(("text", "cause"), [('name = "Spanish"', "must set drops_subjects"), ("name = ", "line 1")])
def test_a_faulty_language_file_is_named(add_spanish, text, cause):
    add_spanish(text + "\n")
    with pytest.raises(SemAlignError, match=rf"language\.toml: .*{cause}"):
        load_language("es")
