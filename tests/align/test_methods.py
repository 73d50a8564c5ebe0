import os
import pickle

import pytest
from hypothesis import given

from semalign_core.align.comparison import compare
from semalign_core.align.corpus import align
from semalign_core.align.methods import Method, Settings, make_aligner
from semalign_core.errors import SemAlignError
from semalign_core.formats import jsonl
from semalign_core.model.alignment import Kind
from semalign_core.text.vectors import WordVectors, read_vectors
from tests.strategies import records
from tests.support import need, needs_data, read, read_shared, spell, write

pytestmark = pytest.mark.slow

# Figures 2 and 5 of Anchiêta and Pardo (2020).
FIGURE_2 = "# ::snt Não era surpresa para mim\n(s / surpresa :polarity - :domain (e / eu))"
FIGURE_5 = (
    "# ::snt Mas Pedro não respondeu\n"
    '(c / contrast-01 :ARG2 (r / responder-01 :polarity - :ARG0 (p / person :name (n / name :op1 "Pedro"))))'
)
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def aligned(text, method, language="pt", **settings):
    return list(align(read(text), make_aligner(language, Method(method), Settings(**settings))))


def test_wmd_aligns_the_papers_figures_fully(vector_file):
    text = write(aligned(f"{FIGURE_2}\n{FIGURE_5}", "wmd", vectors=vector_file))
    tags = "::annotator wmd ::lemmas simplemma ::vectors glove.txt ::threshold 1.5"
    assert f"# ::alignments 0-1|0.0 2-3|0 4-5|0.1 {tags}\n" in text
    assert f"# ::alignments 0-1|0 1-2|0.0.1+0.0.1.0+0.0.1.0.0 2-3|0.0.0 3-4|0.0 {tags}\n" in text


@pytest.mark.parametrize(("threshold", "links"), [(1.5, ["replicou=responder-01"]), (0.45, [])])
def test_wmd_links_a_word_only_below_the_threshold(vector_file, threshold, links):
    [record] = aligned("# ::snt surpresa replicou\n(r / responder-01)", "wmd", vectors=vector_file, threshold=threshold)
    assert spell(record) == links
    assert all("distance 0.46" in link.reason for link in record.layer().alignments)


def test_wmd_is_between_words_not_letters(vector_file):
    assert spell(aligned("# ::snt roma\n(a / amor)", "wmd", vectors=vector_file)[0]) == []


def test_wmd_without_vectors_says_how_to_get_them():
    with pytest.raises(SemAlignError, match=r"--vectors.*NILC.*--encoder"):
        make_aligner("en", Method.WMD)


@pytest.mark.parametrize("name", ["text.txt", "no-header.txt", "binary.bin", "text.txt.gz", "saved.kv", "split.kv"])
def test_every_kind_of_vector_file_gives_the_same_vectors(vector_file, name):
    original, path = read_vectors(vector_file), vector_file.with_name(name)
    if name.endswith(".kv"):
        original.save(str(path), separately=["vectors"] if name == "split.kv" else [])
    else:
        original.save_word2vec_format(str(path), binary=name == "binary.bin", write_header=name != "no-header.txt")
    again = read_vectors(path)
    assert (again.index_to_key, again.vectors.tolist()) == (original.index_to_key, original.vectors.tolist())


def test_trained_models_are_read_too(tmp_path):
    from gensim.models import FastText, Word2Vec, fasttext

    sentences, settings = [["a", "lontra", "nada"]], {"vector_size": 4, "min_count": 1}
    word2vec, subwords = Word2Vec(sentences, **settings), FastText(sentences, bucket=50, **settings)
    word2vec.save(str(tmp_path / "model"))
    fasttext.save_facebook_model(subwords, str(tmp_path / "facebook.bin"))
    for name, model in (("model", word2vec), ("facebook.bin", subwords)):
        assert read_vectors(tmp_path / name)["lontra"] == pytest.approx(model.wv["lontra"])


def test_a_pickle_given_as_vectors_runs_nothing(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "vectors.kv").write_bytes(pickle.dumps(MakesAFolder()))
    with pytest.raises(SemAlignError, match="not word vectors"):
        read_vectors(tmp_path / "vectors.kv")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("content", [b"", b"PK\x03\x04", b"Dear reader,\nhello there\n", b"3 4\nword 1 2 3 4\n"])
def test_a_file_that_holds_no_vectors_is_named(tmp_path, content):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(SemAlignError, match="bad: These are not word vectors"):
        read_vectors(tmp_path / "bad")


def test_rules_match_strings_and_with_vectors_meanings(vector_file):
    text = FIGURE_5.replace("respondeu", "replicou")
    plain = ['Pedro=person+name+"Pedro"', "não=-"]
    assert spell(aligned(text, "rules")[0]) == plain
    assert spell(aligned(text, "rules", vectors=vector_file)[0]) == [*plain, "replicou=responder-01"]


def test_rules_for_dates_quantities_and_affixes():
    text = (
        "# ::snt Unhappy teachers walked 3 miles on 4 May\n(w / walk-01 :ARG0 (p / person :ARG0-of (t / teach-01))"
        " :extent (d / distance-quantity :quant 3 :unit (m / mile)) :time (e / date-entity :day 4 :month 5))"
    )
    assert spell(aligned(text, "rules", "en")[0]) == [
        *("teachers=person+teach-01", "walked=walk-01", "3=3"),
        *("miles=distance-quantity+mile", "4 May=date-entity+4+5"),
    ]


def test_statistical_learns_words_that_share_no_letters_with_their_concepts():
    nouns, verbs = {"otter": "lontra", "owl": "coruja", "eel": "enguia"}, {"swim": "boia", "eat": "come", "fly": "voa"}
    text = "".join(f"# ::tok {nouns[n]} {verbs[v]}\n(v / {v}-01 :ARG0 (n / {n}))\n" for n in nouns for v in verbs)
    assert [spell(record) for record in aligned(text, "statistical")] == [
        [f"{nouns[n]}={n}", f"{verbs[v]}={v}-01"] for n in nouns for v in verbs
    ]


@pytest.mark.parametrize("method", ["wmd", "rules", "statistical"])
@given(record=records())
def test_any_record_gets_valid_one_to_one_links(method, vector_file, record):
    settings = Settings(vectors=None if method == "statistical" else vector_file)
    [layer] = make_aligner("pt", Method(method), settings).align_batch([record])
    written = jsonl.write_alignments(layer.alignments)
    assert jsonl.read_alignments(written, record.sentence, record.graph) == layer.alignments
    tokens = [token for link in layer.of_kind(Kind.SUBGRAPH) for token in link.tokens]
    assert len(tokens) == len(set(tokens))


def test_an_encoder_gives_vectors_and_english_concepts_over_other_languages():
    need("transformers")
    assert spell(aligned(FIGURE_2, "wmd", encoder=ENCODER)[0]) == ["Não=-", "surpresa=surpresa", "mim=eu"]
    text = "# ::snt Ontem o cachorro bebeu água\n(d / drink-01 :ARG0 (g / dog) :ARG1 (w / water))"
    wanted = ["cachorro=dog", "bebeu=drink-01", "água=water"]
    assert spell(aligned(text, "semalign", encoder=ENCODER)[0]) == wanted != spell(aligned(text, "semalign")[0])


@needs_data
def test_the_default_leads_the_papers_table():
    reference = read_shared("pt-reference.amr")
    scores = compare(reference, "pt", Settings()).scores([record.layer() for record in reference])
    ranking = sorted(scores, key=lambda name: -scores[name]["span"].f1)
    assert ranking == ["SemAlign", "Rules (JAMR-style)", "Statistical (UNSU-style)"]
    assert scores["Statistical (UNSU-style)"]["span"].f1 > 0.7


def test_the_distance_between_single_words_is_gensims(vector_file):
    expected = read_vectors(vector_file).wmdistance(["responder"], ["replicar"])
    assert WordVectors(vector_file).movers_distance(("responder",), ("replicar",)) == pytest.approx(expected, abs=1e-6)


def test_a_phrase_moves_word_by_word(vector_file):
    assert WordVectors(vector_file).movers_distance(("amor", "roma"), ("amor",)) == pytest.approx(1)


def test_wmd_treats_a_named_publication_as_any_other_name(vector_file):
    [record] = aligned('# ::snt Leia Amor\n(p / publication :name (n / name :op1 "Amor"))', "wmd", vectors=vector_file)
    assert spell(record) == ['Amor=publication+name+"Amor"']
