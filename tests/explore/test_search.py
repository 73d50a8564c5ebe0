import pytest

from semalign_core.align.corpus import align
from semalign_core.errors import SemAlignError
from semalign_core.explore.index import Index
from semalign_core.explore.query import examples
from semalign_core.explore.search import search
from semalign_core.paths import RESOURCES
from semalign_core.text.language import load_language
from tests.support import aligner_for, read

AMR = """# ::id want
# ::tok A lontra quer nadar por causa do calor
# ::alignments 1-2|0.0 2-3|0 3-4|0.1 4-6|0.2 7-8|0.2.0
(q / querer-01 :ARG0 (l / lontra) :ARG1 (n / nadar-01 :ARG0 l) :ARG1-of (c / cause-01 :ARG0 (c2 / calor)))

# ::id a;b
# ::tok Ana Maria quer que as lontras não nadem
# ::alignments 0-2|0.0+0.0.0+0.0.0.0+0.0.0.1 2-3|0 5-6|0.1.0 6-7|0.1.1 7-8|0.1
(q / querer-01 :ARG0 (p / pessoa :name (n / name :op2 "Maria" :op1 "Ana"))
   :ARG1 (s / nadar-01 :ARG0 (l / lontra) :polarity -))

# ::id put
# ::tok Vou pô - lo por aí às 10:30 , por isso
# ::alignments 1-2|0.0 9-10|0
(c / cause-01 :ARG1 (p / pôr-01 :ARG0 (e / eu) :time "10:30" :quant 1.5))

# ::id zh
# ::tok 小 王子 看见 汤姆
# ::alignments 0-2|0.0 2-3|0
(k / 看见-01 :ARG0 (w / 王子) :ARG1 (p / person :name (n / name :op1 "汤姆")))
"""
SBN = """p01/d0001
Tom's door isn't red.
male.n.02 Name "Tom" door.n.01 User -1 NEGATION <1 red.a.01 AttributeOf -1
"""


def index_of(records, language):
    return Index.of_records(records, load_language(language))


@pytest.fixture(scope="module")
def index():
    return index_of(read(AMR), "pt")


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("", "want a;b put zh"),
        ("LONTRA", "want a;b"),
        ("word:lontra", "want a;b"),
        ('word:"lontra"', "want"),
        ("word: nad*", "want a;b"),
        ("word:calor|isso", "want put"),
        ("word:ai", ""),
        ("word:ai\u0301", "put"),
        ("“por causa”", "want"),
        ("pô-lo", "put"),
        ('"calor ana"', ""),
        ("word:asl", ""),
        ("10:30", "put"),
        ("小王子", "zh"),
        ("word：王子", "zh"),
        ("concept:cause", "want put"),
        ('concept:"cause"', ""),
        ("concept:por", ""),
        ("cause-01 lontra", "want"),
        ("id:b", "a;b"),
        ("id:w*", "want"),
        ('name:"ana maria"', "a;b"),
        ("name:maria", "a;b"),
        ('name:"maria"', ""),
        ("name:汤", "zh"),
        ("name:*", "a;b zh"),
        (":polarity", "a;b"),
        ("role:time", "put"),
        (":ARG1-of", "want"),
        (":time|polarity", "a;b put"),
        (":ARG0 eu", "put"),
        (":quant 1", ""),
        (":quant 1.5", "put"),
        (":ARG0 word:isso", "put"),
        ("(cause-01 :ARG1 *)", "want put"),
        ("(pôr :ARG1-of (cause))", "put"),
        ("(querer :ARG1 (:polarity -))", "a;b"),
        ("(q / querer :ARG1 (* :ARG0 x) :ARG0 (x / *))", "want"),
        ("(lontra :ARG0-of * :ARG0-of *)", "want"),
        ("(c / cause-01~e.9 :ARG1 (p / pôr-01~e.1))", "put"),
        ('(name :op* "Ana")', "a;b"),
        ("cause-01 aligned to por", "want put"),
        ("cause-01=causa", "want"),
        ("cause-01 ↔ causa", "want"),
        (":polarity ↔ não", "a;b"),
        ("word:lontras", "a;b"),
        ('cause-01 = "por causa"', "want"),
        ('cause-01 = "por isso"', ""),
        ("word:isso = concept:cause", ""),
        ("word:causa = concept:cause", "want"),
        ("calor = por", ""),
        (":polarity - = não", "a;b"),
        (":polarity = não", "a;b"),
        ("(nadar :polarity -) = nad*", "a;b"),
        ("name:ana = maria", "a;b"),
        ("王子 = 小王子", "zh"),
        ("eu unaligned", "put"),
        ("concept:lontra unaligned", ""),
        ("word:por unaligned", "put"),
    ],
)
def test_a_query_finds_its_sentences(index, query, ids):
    assert search(index, query).labels == ids.split()


@pytest.mark.parametrize(
    ("query", "marked"),
    [("cause-01 = por", [[4, 5], [9]]), ("word:por", [[4], [4, 9]]), ("(cause :ARG0 *)", [[4, 5, 7]])],
)
def test_hits_mark_the_words_found_or_aligned(index, query, marked):
    hits = search(index, query)
    assert [hits.marked_tokens(hit) for hit in range(len(hits))] == marked


@pytest.mark.parametrize(
    "query",
    [
        "door",
        "door.n",
        "name:tom = Tom",
        "id:p01/d0001",
        "(red :AttributeOf door)",
        "(door :Attribute red)",
        ":NEGATION",
    ],
)
def test_a_drs_is_searched_by_its_own_labels(query):
    index = index_of(align(read(SBN + "\np01/d0002\nIt rains.\nrain.v.01\n"), aligner_for("en")), "en")
    assert search(index, query).labels == ["p01/d0001"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("(cause-01 :ARG0 *", "not closed"),
        ("cause-01)", "too many"),
        ('"por causa', "quotation mark is not closed"),
        ('""', "nothing between"),
        ("lemma:ser", "no field lemma:"),
        ("word:", "missing after word:"),
        ("(cause-01 :ARG0)", "missing after :arg0"),
        ("(cause-01 calor)", "Expected a role"),
        ("(x / a :ARG0 (x / b))", "defined twice"),
        ("cause-01 =", "no words"),
        ("= por", "needs a concept"),
        ("calor | lontra", "without spaces"),
        ("calor| lontra", "without spaces"),
        ("cause-01 = :ARG0 eu = x", "needs a concept"),
        ("concept:a = concept:b", "joins a part of the graph to words"),
        (":ARG0|ARG1-of", "all with -of"),
        ("a " * 31, "30 terms"),
        ("(a :b " * 300, "30 terms"),
        ("a" * 2001, "2,000 characters"),
    ],
)
def test_a_bad_query_names_its_cause(index, query, cause):
    with pytest.raises(SemAlignError, match=cause):
        search(index, query)


def test_a_pattern_with_too_many_ways_to_match_is_refused():
    wide = "# ::tok x\n(a / and " + " ".join(f":op{n} (x{n} / x)" for n in range(200)) + ")"
    index = index_of(read(wide), "en")
    assert len(search(index, "(* :* * :* *)")) == 1
    with pytest.raises(SemAlignError, match="too many ways"):
        search(index, "(*" + " :* *" * 12 + ")")


def test_many_stars_do_not_backtrack():
    index = index_of(read(f"# ::tok {'a' * 300}\n(a / a)"), "en")
    assert (len(search(index, "*a" * 40 + "*b")), len(search(index, "*a" * 40))) == (0, 1)


@pytest.mark.parametrize("language", ["en", "pt", "zh"])
def test_every_example_has_hits(language):
    records = align(read((RESOURCES / language / "samples.amr").read_text("utf-8")), aligner_for(language))
    index = index_of(records, language)
    offered = examples(index)
    assert len(offered) >= 8
    assert [query for _, query in offered if not search(index, query)] == []


def test_an_empty_index_finds_nothing():
    index = index_of([], "en")
    assert [len(search(index, query)) for query in ("", "a-b", "(a :b c)", "a = b", "a unaligned")] == [0] * 5
