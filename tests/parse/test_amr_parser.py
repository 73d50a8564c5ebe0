import gzip
import json
import re
import shutil
from itertools import product

import numpy as np
import penman
import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.errors import SemAlignError
from semalign_core.formats.amr.triples import read_entries
from semalign_core.model.record import BadRecord, Record
from semalign_core.parse.amr import training
from semalign_core.parse.amr.examples import Analysis, Extra, example_of
from semalign_core.parse.amr.fragments import NUMBER, Part, Piece, find_fillers
from semalign_core.parse.amr.parser import MAX_TOKENS, WEIGHTS, to_penman
from semalign_core.parse.amr.training import Trained, split_by_id, train_model
from semalign_core.parse.amr.trees import ROOT, best_heads
from semalign_core.parse.amr.words import analyse
from semalign_core.parse.models import find_model
from semalign_core.paths import RESOURCES
from semalign_core.score.amr import score_amr
from semalign_core.text.language import load_language
from tests.parse.amr_corpus import TRAINING, UNSEEN, as_corpus
from tests.support import needs_data, read, read_one, read_shared, write

pytestmark = pytest.mark.slow
PT = load_language("pt")
AWKWARD = '" \\ ( ) / : ~ # x n2 A"B C\\ km/h :ARG0 ::id 😀 nós'
WORDS = " ".join([*list(TRAINING)[:8], AWKWARD]).split()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "tiny"
    train_model(read(as_corpus(TRAINING)), "pt", path)
    return path


@pytest.fixture(scope="module")
def parser(folder):
    return find_model(folder).load()


def smatch(parser, graphs):
    gold, parsed = read_entries("\n\n".join(graphs.values())), read_entries(write(parser.parse(list(graphs))))
    return score_amr(gold, parsed, ["smatch"]).totals["smatch"].f1


def trained_on(text, language, folder):
    train_model(read(text), language, folder)
    return find_model(folder).load()


def test_it_learns_its_corpus(parser):
    assert smatch(parser, TRAINING) == 1


@pytest.mark.parametrize("text", UNSEEN)
def test_it_copies_new_names_numbers_nouns_and_verbs_and_adds_subjects(parser, text):
    assert smatch(parser, {text: UNSEEN[text]}) == 1
    assert ('"Zuleica"' in parser.parse([text])[0].graph.text) == ("Zuleica" in text)


def test_a_name_takes_its_of_but_no_article_or_verb(parser):
    [record] = parser.parse(["O Zeca viu Maria da Graça em 2020. Abraçamos Rui."])
    names = [
        [record.graph.node[e.target].label for e in edges if e.role.startswith(":op")]
        for edges in record.graph.outgoing.values()
    ]
    assert sorted(filter(None, names)) == [['"Maria"', '"da"', '"Graça"'], ['"Rui"'], ['"Zeca"']]


def test_it_learns_from_the_alignments_in_the_file(tmp_path):
    block = "# ::tok sol lua\n# ::alignments {}\n(a / alpha :mod (b / beta))\n\n"
    for links, expected in (("0-1|0 1-2|0.0", "(a / alpha)"), ("1-2|0 0-1|0.0", "(b / beta)")):
        assert trained_on(block.format(links), "pt", tmp_path / "model").parse(["sol"])[0].graph.text == expected


def in_isi_style(text, graph):
    """Link each concept and string to the word that begins as it does, and leave `person` and `name` out."""
    words = text.replace(".", " .").split()
    starts = [word[:3].lower() for word in words]

    def marked(found):
        start = found[0].strip('"')[:3].lower()
        return f"{found[0]}~e.{starts.index(start)}" if start in starts else found[0]

    return f"# ::tok {' '.join(words)}\n" + re.sub(r'"\w+"|(?<=/ )[\w-]+', marked, graph) + "\n\n"


def test_names_are_learnt_whole_where_only_their_strings_are_aligned(tmp_path):
    text = "".join(in_isi_style(*pair) for pair in TRAINING.items())
    assert '(p / person :name (n / name :op1 "Clara"~e.0 :op2 "Nunes"~e.1))' in text
    graphs = dict(list(UNSEEN.items())[:1])
    assert smatch(trained_on(text, "pt", tmp_path / "model"), graphs) == 1


def test_an_entity_with_a_word_of_its_own_stays_apart_from_its_name(tmp_path):
    text = '# ::tok cidade de Natal\n(c / cidade~e.0 :name (n / name :op1 "Natal"~e.2))'
    [record] = trained_on(text, "pt", tmp_path / "model").parse(["cidade de Natal"])
    assert " ".join(record.graph.text.split()) == '(c / cidade :name (n / name :op1 "Natal"))'


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("pt", "1.500", "1500"),
        ("pt", "1,500", "1.5"),
        ("en", "1,500", "1500"),
        ("en", "3.141", "3.141"),
        ("en", "1.250 million", "1250000"),
        ("zh", "1,500", "1500"),
        ("pt", "0", "0"),
        ("pt", "cem", "100"),
        ("pt", "1/3", "0.333333"),
        ("pt", "0,0000001", "0.0000001"),
        ("pt", "12345678901234567891", "12345678901234567891"),
    ],
)
def test_a_number_keeps_its_value(language, text, expected):
    loaded = load_language(language)
    words = [analyse(word, loaded) for word in text.split()]
    assert find_fillers(words, loaded)[0, len(words)][NUMBER] == expected


@pytest.mark.parametrize("language", ["pt", "en", "zh"])
def test_it_learns_the_samples_of_each_language(language, tmp_path):
    text = (RESOURCES / language / "samples.amr").read_text("utf-8")
    graphs = {record.sentence.text: record.graph.text for record in read(text)}
    assert smatch(trained_on(text, language, tmp_path / "model"), graphs) > 0.75


def test_lines_that_cannot_be_parsed_keep_their_place(parser):
    lines = ["O gato chamou Ana.", " ", "gato " * (MAX_TOKENS + 1), "a" * 10_001, "...", "O pato chamou Ana."]
    records = parser.parse(lines)
    assert [type(record) for record in records] == [Record, *[BadRecord] * 4, Record]
    assert [record.problems[0].message[:22] for record in records[1:5]] == [
        "The line is blank",
        "The sentence is over t",
        "The sentence is over t",
        "The line has no words ",
    ]
    assert [len(graph.instances()) for graph in penman.loads(write(records))] == [4, 1, 1, 1, 1, 4]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=6), max_size=25).map(" ".join))
def test_any_text_gives_one_well_formed_graph_without_cycles(parser, text):
    [record] = parser.parse([text])
    [entry] = read_entries(write([record]))
    assert entry.triples
    if isinstance(record, BadRecord):
        assert record.problems[0].message in ("The line is blank", "The line has no words to parse")
        return
    assert read_one(write([record])).problems == ()
    assert len(penman.decode(record.graph.text).instances()) == len(entry.triples.labels)
    edges = [(source, target) for source, _, target in entry.triples.relations]
    while leaves := {target for _, target in edges} - {source for source, _ in edges}:
        edges = [edge for edge in edges if edge[1] not in leaves]
    assert edges == []


def test_the_longest_sentence_is_parsed(parser):
    [record] = parser.parse(["não " * (MAX_TOKENS - 2) + "chamou gato"])
    assert {"chamar-01", "gato"} <= {node.label for node in record.graph.nodes}


def test_training_twice_gives_the_same_files(folder, tmp_path):
    steps = []
    records = read(as_corpus(TRAINING) + "# ::snt Vai\n(i / ir-01))")
    assert train_model(records, "pt", tmp_path / "again", lambda _, share: steps.append(share)) == Trained(
        32, 32, 1, 32
    )
    assert (tmp_path / "again" / WEIGHTS).read_bytes() == (folder / WEIGHTS).read_bytes()
    assert steps == sorted(set(steps))


def test_a_large_corpus_is_sampled_but_all_its_words_are_kept(monkeypatch, tmp_path):
    monkeypatch.setattr(training, "MOST_TOKENS", 70)
    assert "a sample of 11" in train_model(read(as_corpus(TRAINING)), "pt", tmp_path / "model").describe()
    assert "form heitor" in find_model(tmp_path / "model").load().concepts.lexicon.counts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# ::snt Vai\n(i / ir-01))", "no readable sentence"),
        ('%%% id: 1\n%%% text: Tom ran.\nmale.n.02 Name "Tom"\nrun.v.01 Agent -1\n', "DRSs, not AMR"),
        ("# ::snt ...\n(z / zebra)", "No word is aligned"),
    ],
)
def test_corpora_that_teach_nothing_leave_no_model(text, message, tmp_path):
    with pytest.raises(SemAlignError, match=message):
        train_model(read(text), "pt", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_saving_destroys_nothing_but_an_earlier_amr_model(tmp_path):
    (tmp_path / "model.json").write_text("hours of training")
    for path, message in ((tmp_path, "something other than"), (tmp_path / "model.json" / "inside", "is not one")):
        with pytest.raises(SemAlignError, match=message):
            train_model(read(as_corpus(TRAINING)), "pt", path)
    assert (tmp_path / "model.json").read_text() == "hours of training"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("model.json", None, "It has no model.json"),
        ("model.json", b"[]", "damaged or is not SemAlign's"),
        ("model.json", b'{"kind": "amr"', "damaged or is not SemAlign's"),
        ("model.json", b'{"kind": "amr", "format": 99, "language": "pt"}', "another version"),
        ("model.json", b'{"kind": "amr", "format": 1, "language": "xx"}', "Unknown language"),
        (WEIGHTS, None, "Cannot read it"),
        (WEIGHTS, b"not gzip", "is damaged"),
        (WEIGHTS, gzip.compress(b"{}", mtime=0)[:-4], "is damaged"),
        (WEIGHTS, gzip.compress(json.dumps({"classes": [1]}).encode(), mtime=0), "is damaged"),
    ],
)
def test_a_damaged_model_gives_a_message(folder, tmp_path, name, content, message):
    copy = shutil.copytree(folder, tmp_path / "copy")
    (copy / name).unlink() if content is None else (copy / name).write_bytes(content)
    with pytest.raises(SemAlignError, match=message) as caught:
        find_model(copy).load()
    assert str(copy) in str(caught.value)


def test_an_example_holds_hidden_subjects_and_shared_nodes_outside_its_tree():
    record = read_one(
        "# ::tok Vi o gato fugir\n# ::alignments 0-1|0 2-3|0.1 3-4|0.2\n"
        "(v / ver-01 :ARG0 (e / eu) :ARG1 (g / gato) :time (f / fugir-01 :ARG0 g))"
    )
    example = example_of(record, record.layer(), PT)
    assert (example.heads, example.roles) == ([ROOT, 2, 0], ["", ":ARG0", ":time"])
    assert example.extras == [Extra(0, ":ARG0", "eu"), Extra(0, ":ARG1", 1)]


def test_building_merges_pronouns_numbers_operands_and_refuses_cycles():
    pieces = [Piece(n, n + 1, (Part(label),)) for n, label in enumerate(["eu", "ir-01", "e", "eu", "ver-01", "rir-01"])]
    heads, roles = [1, 2, ROOT, 4, 2, 2], [":ARG0", ":op1", "", ":ARG0", ":op+", ":op+"]
    graph = to_penman(Analysis([], pieces, heads, roles, [Extra(5, ":ARG0", "eu"), Extra(1, ":ARG1", 2)]), PT)
    expected = "(e / e :op1 (i / ir-01 :ARG0 (e2 / eu)) :op2 (v / ver-01 :ARG0 e2) :op3 (r / rir-01 :ARG0 e2))"
    assert " ".join(graph.split()) == expected


@given(
    st.integers(1, 5).flatmap(
        lambda n: st.lists(st.lists(st.integers(0, 9), min_size=n, max_size=n), min_size=n, max_size=n)
    )
)
def test_no_tree_scores_more_than_the_one_found(table):
    def score(heads):
        reached = {node for node, head in enumerate(heads) if head == ROOT}
        for _ in heads if len(reached) == 1 else ():
            reached |= {node for node, head in enumerate(heads) if head in reached}
        is_tree = len(reached) == len(heads) and list(heads).count(ROOT) == 1
        return sum(table[node][node if head == ROOT else head] for node, head in enumerate(heads)) if is_tree else -1

    best = max(map(score, product(range(ROOT, len(table)), repeat=len(table))))
    assert score(best_heads(np.array(table, float))) == best


@needs_data
def test_it_reaches_its_smatch_on_the_dev_part_of_amr_br(tmp_path):
    records, dev = split_by_id(read_shared("amr-br.txt"), range(1, 146), range(146, 289))
    assert (len(records), len(dev)) == (1252, 140)
    train_model(records, "pt", tmp_path / "model")
    assert smatch(find_model(tmp_path / "model").load(), {r.sentence.text: r.graph.text for r in dev}) > 0.6
