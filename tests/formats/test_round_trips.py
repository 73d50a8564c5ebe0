import json
from collections import Counter
from dataclasses import replace

import penman
import pytest
from hypothesis import given

from semalign_core.align.corpus import align
from semalign_core.errors import SemAlignError
from semalign_core.formats.amr import leamr
from semalign_core.formats.losses import Loss
from semalign_core.model.alignment import Kind, tokens_by_element
from semalign_core.model.graph import NodeKind
from semalign_core.model.implied import with_implied
from semalign_core.model.record import BadRecord
from tests.strategies import records
from tests.support import AMR_DATA, aligner_for, needs_data, read, read_one, read_shared, spell, write

ALIGNED = """# ::id s1 ::date 2020
# ::snt Otters don't want to swim in rivers.
# ::tok Otters do n't want to swim in rivers .
# ::alignments 0-1|0.1 2-3|0.0 3-4|0 5-6|0.2 7-8|0.2.0
# ::relations 6-7|1.3.2.r
# ::reentrancies 3-4|1.3.1|control
(w / want-01 :polarity -
   :ARG0 (o / otter)
   :ARG1 (s / swim-01 :ARG0 o :location (r / river)))"""


def written_anew(text, to):
    return write([replace(record, origin=None) for record in read(text)], to)


@pytest.mark.parametrize("to", ["jamr", "isi", "ibm", "xml", "jsonl"])
@given(record=records())
def test_nothing_is_lost(to, record):
    text = write([record], to)
    back = read_one(text)
    assert (back.id, back.sentence, back.graph, back.layers) == (
        record.id,
        record.sentence,
        record.graph,
        record.layers,
    )
    assert write([back], to) == text


@given(records())
def test_umr_keeps_the_links_of_concepts_and_counts_the_rest(record):
    losses = Counter()
    back = read_one(write([record], "umr", losses))
    given_links = tokens_by_element(record.layer().of_kind(Kind.SUBGRAPH))
    kept = {e: tokens for e, tokens in given_links.items() if record.graph.node[e].kind is NodeKind.CONCEPT}
    assert (back.id, back.sentence) == (record.id, record.sentence)
    assert sorted(penman.decode(back.graph.text.replace("s1v", "v")).triples) == sorted(
        penman.decode(record.graph.text).triples
    )
    assert tokens_by_element(back.layer().alignments) == {f"s1{e}": tokens for e, tokens in kept.items()}
    assert losses[Loss.CONSTANT] == len(given_links) - len(kept)


@given(records(kinds=(Kind.SUBGRAPH, Kind.RELATION)))
def test_leamr_keeps_subgraphs_and_relations(record):
    [back] = leamr.attach([record], [leamr.read(write([record], "leamr"))])
    assert back.layer().of_kind(Kind.SUBGRAPH) == record.layer().of_kind(Kind.SUBGRAPH)

    def relations(of):
        """Twin edges have one address between them, so they are compared as a pair."""
        links = [a for a in with_implied(of.layer().alignments, of.graph) if a.kind is Kind.RELATION]
        return {(edge.partition(" #")[0], a.tokens) for a in links for edge in a.elements}

    assert relations(back) == relations(record)


def test_inline_markers_are_written_back_unchanged():
    graph = "(o / otter :ARG0-of~e.1 (s / swim-01~e.2))"
    assert written_anew(f"# ::tok otters that swim\n{graph}", "isi") == (
        f"# ::tok otters that swim\n# ::alignments 1-1.1.r 2-1.1\n{graph}\n\n"
    )


def test_jamr_lists_nodes_root_and_edges():
    text = written_anew("# ::tok Otters swim\n# ::alignments 1-2|0\n(s / swim-01 :ARG0 (o / otter) :ARG1 o)", "jamr")
    assert text.split("\n")[2:7] == [
        "# ::node\t0\tswim-01\t1-2",
        "# ::node\t0.0\totter\t",
        "# ::root\t0\tswim-01",
        "# ::edge\tswim-01\tARG0\totter\t0\t0.0\t",
        "# ::edge\tswim-01\tARG1\totter\t0\t0.0\t",
    ]


def test_leamr_spells_out_the_implied_links():
    entries = json.loads(write(read(ALIGNED), "leamr"))["s1"]
    assert [(e["type"], e["tokens"], e["edges"]) for e in entries if e["type"] != "subgraph"] == [
        ("relation", [2], [["1", ":polarity", "1.1"]]),
        ("relation", [3], [["1", ":ARG0", "1.2"], ["1", ":ARG1", "1.3"]]),
        ("relation", [5], [["1.3", ":ARG0", "1.2"]]),
        ("relation", [6], [["1.3", ":location", "1.3.2"]]),
        ("reentrancy:primary", [3], [["1", ":ARG0", "1.2"]]),
        ("reentrancy:control", [3], [["1.3", ":ARG0", "1.2"]]),
    ]


def test_a_bad_leamr_link_is_reported_and_the_rest_read():
    links = [{"type": "subgraph", "tokens": [0], "nodes": [address]} for address in ("1.9", "1.2")]
    [record] = leamr.attach(read(ALIGNED), [{"s1": [*links, "nonsense"]}])
    assert spell(record) == ["Otters=otter"]
    assert ["no address 1.9" in problem.message for problem in record.problems] == [True, False]


def test_leamr_links_of_another_corpus_are_refused():
    with pytest.raises(SemAlignError, match="such as other"):
        list(leamr.attach(read(ALIGNED), [{"other": []}]))


def test_umr_spans_are_one_based_with_the_end_included():
    record = read_one(
        "# :: snt1\nWords: She put it out\n\n# sentence level graph:\n"
        "(s1p / put-out-09 :ARG1 (s1i / it) :ARG0 (s1s / she))\n\n"
        "# alignment:\ns1p: 2-2, 4-4\ns1i: -1--1\ns1s: 0-0\ns1x: 1-1\n\n# document level annotation:\n(s1s0 / sentence)"
    )
    assert spell(record) == ["put out=put-out-09"]
    assert [problem.describe() for problem in record.problems] == [
        "line 11, id snt1: Alignment s1x: 1-1 was left out: the graph has no variable s1x"
    ]
    assert write([replace(record, origin=None)], "umr").endswith(
        "s1p: 2-2, 4-4\ns1i: 0-0\ns1s: 0-0\n\n# document level annotation:\n(s1s0 / sentence)\n\n\n"
    )


@pytest.mark.parametrize("to", ["jamr", "isi", "xml", "umr", "jsonl"])
def test_a_bad_record_keeps_its_place_in_every_format(to):
    text = write(read(f"# ::id bad\n# ::snt Go\n(g / go-02))\n\n{ALIGNED}"), to)
    assert [(record.id, isinstance(record, BadRecord)) for record in read(text)] == [("bad", True), ("s1", False)]
    assert "(g / go-02))" in text


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"semalign": 1', '"semalign": 2', "format 2"),
        ('"graph"', '"chart"', "no 'graph'"),
        ('"elements": ["o"]', '"elements": ["x"]', "has no x"),
        ('"tokens": [0]', '"tokens": [99]', "from 0 to 8"),
        ('"layers": [', '"layers": [3, ', "wrong type"),
        ("}]}]", "}]", "not JSON"),
    ],
)
def test_a_bad_json_line_is_reported_alone(old, new, cause):
    line = write(read(ALIGNED), "jsonl")
    bad, good = read(line.replace(old, new) + line)
    assert cause in bad.problems[0].message
    assert good == read_one(line)


@needs_data
@pytest.mark.parametrize("name", ["amrnews.txt", "pt-reference.amr", "english_umr-0004.umr"])
@pytest.mark.parametrize("to", ["jamr", "isi", "jsonl"])
def test_published_alignments_survive_conversion(name, to):
    def links(found):
        return [[layer.alignments for layer in record.layers] for record in found]

    assert links(read(write(read_shared(name), to))) == links(read_shared(name))


@needs_data
def test_umr_keeps_its_document_level_blocks():
    original = read_shared("english_umr-0001.umr")
    assert read(write(read(write(original, "jsonl")), "umr")) == original
    assert "document-creation-time" in original[0].umr.document


@needs_data
def test_leamrs_three_released_layers_are_written_back_as_they_came():
    def essence(entries):
        return {
            (e["type"], *e["tokens"], *sorted(e.get("nodes") or [(source, target) for source, _, target in e["edges"]]))
            for e in entries
        }

    files = [json.loads(path.read_text()) for path in AMR_DATA.glob("en-reference.leamr-*.json")]
    written = json.loads(write(leamr.attach(read_shared("en-reference.unaligned.amr"), files), "leamr"))
    assert len(written) == 50
    for label, entries in written.items():
        assert essence(entries) == essence(entry for file in files for entry in file[label])


def test_isi_keeps_the_types_of_mentions_and_lets_an_edited_marker_win():
    text = write(read(ALIGNED), "isi")
    assert [link.detail for link in read_one(text).layer().of_kind(Kind.REENTRANCY)] == ["control"]
    assert spell(read_one(text.replace("o~e.3", "o~e.4")), kind=Kind.REENTRANCY) == ["to=otter"]


def test_our_leamr_links_find_their_tokens_in_a_file_that_has_none():
    text = "# ::id a\n# ::snt Today, Ann's dog didn't bark.\n(b / bark-01 :polarity - :ARG0 (d / dog))"
    links = leamr.read(write(align(read(text), aligner_for("en")), "leamr"))
    assert spell(next(leamr.attach(read(text), [links]))) == ["dog=dog", "n't=-", "bark=bark-01"]
    with pytest.raises(SemAlignError, match="other tokens"):
        list(leamr.attach(read(text.replace("Today,", "So")), [links]))


@pytest.mark.parametrize(("count", "first_moved"), [(4, 0), (40, 30)])
def test_leamr_links_of_other_graphs_are_refused(count, first_moved):
    graphs = ["(o / otter)", "(s / swim-01 :ARG0 (o / otter))"]

    def corpus(shift):
        return read("".join(f"# ::id r{n}\n# ::tok Otters swim\n{graphs[(n + shift(n)) % 2]}\n" for n in range(count)))

    links = {f"r{n}": [{"type": "subgraph", "tokens": [0], "nodes": ["1.1" if n % 2 else "1"]}] for n in range(count)}
    one_slip = corpus(lambda n: n == 1)
    assert sum(bool(record.problems) for record in leamr.attach(one_slip, [links])) == 1
    with pytest.raises(SemAlignError, match=f"other graphs: from r{first_moved + 1} on"):
        list(leamr.attach(corpus(lambda n: n >= first_moved), [links]))
