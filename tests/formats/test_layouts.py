"""Data sets, parser output, Chinese AMR and MRP are read, scored, written back and edited, or refused by name."""

import csv
import io
import json
import random
from collections import Counter
from dataclasses import replace

import openpyxl
import pytest

import semalign
from semalign_core.errors import SemAlignError
from semalign_core.formats import TextFile, codecs, corpus, jsonl
from semalign_core.formats.amr import triples
from semalign_core.formats.codecs import Format
from semalign_core.formats.losses import Loss
from semalign_core.formats.pairs.word_links import read_links
from semalign_core.formats.penman import read_graph
from semalign_core.formats.table import UnclearColumns
from semalign_core.model import Alignment, BadRecord, Kind, Layer, Record, Sentence
from tests.formats.layout_samples import CHINESE, DATA_SETS, GRAPHS, IBM, LAYOUTS, MRP, PENMAN, ROWS, SENTENCES
from tests.support import AMR_DATA, read, write

WITH_LINKS = [name for name, (to, _) in LAYOUTS.items() if Format(to).codec.holds_links]


def links(record):
    """Return each linked element's name with its words."""
    found = record.layer().alignments if record.layers else ()
    return sorted((record.graph.name_of(e), record.sentence.quote(a.tokens)) for a in found for e in a.elements)


def labels(records):
    return [sorted(node.label for node in record.graph.nodes) for record in records]


def stored(text):
    """Return the records as they come back from the store, where none is known to be unedited."""
    return [jsonl.read_record(jsonl.write_record(record)) for record in read(text)]


def proposed(record):
    """Return the record with its root linked to its first word, by an aligner."""
    sentence = Sentence.from_words(record.sentence.words or record.sentence.text.split(), record.sentence.text)
    layer = Layer((Alignment((0,), frozenset([record.graph.root.id])),), "semalign")
    return replace(record, sentence=sentence, layers=(layer,))


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout_is_read_scored_and_comes_back_unchanged(name):
    to, text = LAYOUTS[name]
    records = read(text)
    assert [(record.id, record.problems, record.origin.format) for record in records] == [
        (r["id"], (), to) for r in ROWS
    ]
    assert write(records, Format(to)) == write(stored(text), Format(to)) == text
    assert [entry.triples is not None for entry in triples.read_entries(text)] == [True] * 3
    assert labels(read(write(records, Format.JAMR))) == labels(records)
    if name != "chinese":
        assert [record.sentence.text for record in records] == SENTENCES
        assert labels(records) == labels(read(PENMAN))


@pytest.mark.parametrize("name", WITH_LINKS)
def test_new_links_are_read_back_as_a_proposal_and_change_no_other_record(name):
    to, text = LAYOUTS[name]
    first, second, third = stored(text)
    back = read(write([first, edited := proposed(second), third], Format(to)))
    assert links(back[1]) == links(edited) and back[1].layer().is_proposal
    assert (back[1].sentence, back[1].header[:1]) == (edited.sentence, edited.header[:1])
    assert [back[0], back[2]] == [first, third]
    assert all(new.origin.text.startswith(old.origin.text) for new, old in [(back[0], first), (back[2], third)])


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_repaired_graph_is_written_and_any_selection_of_records_is_a_file(name):
    to, text = LAYOUTS[name]
    records = stored(text)
    records[0] = replace(records[0], graph=read_graph("(d / dive-01\n   :ARG0 (e / eel))"), layers=())
    for chosen in ([0, 1, 2], [1], [2, 1], [0, 2]):
        written = write([records[at] for at in chosen], Format(to))
        assert labels(read(written)) == labels(records[at] for at in chosen)
        assert to != "amr-json" or name == "typed" or json.loads(written.removeprefix("\ufeff"))


@pytest.mark.parametrize("name", LAYOUTS)
def test_damage_to_a_file_ends_in_records_that_are_written_back_or_in_a_message(name):
    (to, text), chance = LAYOUTS[name], random.Random(name)
    for _ in range(60):
        at = chance.randrange(len(text))
        damaged = (
            text[:at] + chance.choice([*'(){}[]"/:,\\\n\t~#', "", "x9", "null"]) + text[at + chance.randrange(4) :]
        )
        try:
            records = stored(damaged)
            triples.read_entries(damaged)
        except SemAlignError:
            continue
        came = corpus.source_format(records[0])
        assert write(records, came) == damaged or came == "amr-json"  # of which only whole JSON is written
        write([proposed(record) if isinstance(record, Record) else record for record in records], Format(to))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        *((name, '"Ana\\")))"', '"Ana\\")))') for name in ("lines", "stream", "indented")),
        ("indented", '"Ana\\")))"\n  }', '"Ana\\")))"'),
        ("csv", '"Ana"")))"', '"Ana"")))'),
        ("csv", '"(w / wait', "(w / wait"),
        ("tsv", "Ana did not wait, sadly.", ""),
        ("pointer", "</lit> ) ) )", "</lit> ) )"),
        ("chat", f"**AMR:** {GRAPHS[1]}", "I cannot do that."),
        ("chat", "Let me know", "Or else:\n(w / wait-02)\nLet me know"),
        ("chinese", ":quant()  (x8_1_2 / 30)", ":quant()  (x8 30)"),
        ("mrp", '"target": 2', '"target": 7'),
        ("mrp", '"id": "r2", "flavor": 2, "framework": "amr"', '"id": "r2", "flavor": 1, "framework": "eds"'),
    ],
)
def test_one_bad_record_hides_and_shifts_no_other(name, old, new):
    to, text = LAYOUTS[name]
    assert old in text
    records = read(damaged := text.replace(old, new))
    assert [type(record) for record in records] == [Record, BadRecord, Record]
    assert len(triples.read_entries(damaged)) == 3
    assert write(records, Format(to)) == damaged


def test_a_data_set_gains_columns_for_links_and_keeps_its_own():
    for name, rows in {"array": json.loads, "csv": lambda text: list(csv.DictReader(io.StringIO(text[1:])))}.items():
        to, text = DATA_SETS[name]
        added = {"tok": "Otters swim.", "alignments": "0-1|0 ::annotator semalign"}
        assert rows(write(map(proposed, stored(text)), Format(to)))[0] == ROWS[0] | added


@pytest.mark.parametrize("to", ["amr-jsonl", "amr-json", "amr-csv", "amr-tsv", "jamr"])
def test_other_columns_and_all_links_survive_a_conversion(to):
    record = proposed(read(DATA_SETS["lines"][1])[1])
    hidden = Layer((Alignment((3,), frozenset("p"), Kind.IMPLICIT),), "rui", gold=True)
    record = replace(record, layers=(*record.layers, hidden), header=(*record.header, "# ::note =see me"))
    [back] = read(write([record], Format(to)))
    assert back.layers == record.layers
    assert {"# ::split dev", "# ::column-note a : : b", "# ::note =see me"} <= set(back.header)


def test_an_array_on_one_line_may_be_longer_than_a_line(tmp_path):
    text = json.dumps([ROWS[0] | {"id": n, "more": [{"a": "x" * 5000}, {"b": 1}]} for n in range(500)])
    (path := tmp_path / "dump.json").write_text(text, "utf-8")
    records = read(TextFile(path))
    assert [record.id for record in records if isinstance(record, Record)] == [str(n) for n in range(500)]
    assert write(records, Format.AMR_JSON) == text
    assert write(semalign.loads(text), Format.AMR_JSON) == text
    path.write_text(broken := text[:-1] + ", " + json.dumps(ROWS[0]).replace(")", "", 1) + "]", "utf-8")
    for last in (
        read(TextFile(path))[-1],
        read(broken)[-1],
        *(triples.read_entries(t)[-1] for t in (TextFile(path), broken)),
    ):
        assert last.problems[0].line == 1


def test_tables_with_other_names_for_their_columns_are_joined_under_one_header():
    one = "id,sentence,amr\n1,Otters swim,(s / swim-01)\n"
    two = 'graph,utt,idx,who\n"(w / wait-01)",Herons wait,2,ana\n'
    records = [*read(one), *read(two), *read("# ::id 3\n# ::snt Snow falls\n(f / fall-01)")]
    for ordered in (records, records[1:] + records[:1]):
        back = read(write(ordered, Format.AMR_CSV))
        assert [(r.id, r.sentence.text, r.graph) for r in back] == [(r.id, r.sentence.text, r.graph) for r in ordered]


def test_a_data_set_is_aligned_from_one_workbook_into_another(tmp_path):
    semalign.dump(read(DATA_SETS["lines"][1]), tmp_path / "in.xlsx")
    semalign.dump(semalign.align(semalign.load(tmp_path / "in.xlsx"), "en"), tmp_path / "out.xlsx")
    names, first, *_ = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert names == (*ROWS[0], "tok", "alignments") and first[:6] == (*ROWS[0].values(), "Otters swim .")
    assert links(semalign.load(tmp_path / "out.xlsx")[0]) == [("otter", "Otters"), ("swim-01", "swim")]


def test_markers_in_a_cell_give_way_to_new_links():
    [record] = read('{"text": "Otters swim", "amr": "(s / swim-01~e.1)"}')
    assert links(record) == [("swim-01", "swim")]
    assert links(read(write([proposed(record)], Format.AMR_JSONL))[0]) == [("swim-01", "Otters")]


def test_columns_are_asked_for_where_they_cannot_be_told():
    text = json.dumps({"en": "Otters swim.", "pt": "Lontras nadam.", "gold": GRAPHS[0], "pred": GRAPHS[2]})

    def record(language="", **columns):
        return next(codecs.split(text, language, columns)).read()

    with pytest.raises(UnclearColumns, match=r"the graphs \(gold, pred\).*--columns graph=gold") as caught:
        record()
    assert caught.value.names == ["en", "pt", "gold", "pred"]
    with pytest.raises(UnclearColumns, match=r"the sentences \(en, pt\)"):
        record(graph="pred")
    with pytest.raises(UnclearColumns, match="no column tree; the columns are en, pt"):
        record(graph="tree")
    assert (
        record("pt", graph="PRED").sentence.text
        == record(graph="pred", sentence="pt").sentence.text
        == "Lontras nadam."
    )
    assert triples.read_entries(text, columns={"graph": "pred"})[0].triples.labels == ["fall-01", "snow"]


def test_a_cell_may_be_a_whole_record_or_a_models_answer():
    whole = json.dumps({"amr": f"# ::id a\n# ::snt Otters swim\n{GRAPHS[0]}", "n": 1.0})
    cell = json.loads(write([proposed(read(whole)[0])], Format.AMR_JSONL))["amr"]
    assert cell.split("\n")[1:4] == [
        "# ::snt Otters swim",
        "# ::tok Otters swim",
        "# ::alignments 0-1|0 ::annotator semalign",
    ]
    answer = json.dumps({"prompt": "Otters swim", "reply": f"Here you are:\n```\n{GRAPHS[0]}\n```\nEnjoy (really)"})
    assert read(answer)[0].graph.text == GRAPHS[0]
    assert read('Otters swim\t(s / swim-01)\n"Go" now\t(g / go-02)\n')[1].sentence.text == '"Go" now'


def test_a_chat_transcript_has_its_sentences_on_labelled_lines_or_none():
    text = "".join(f'{n}. Sentence: "{r["utt"]}"\nAMR:\n{r["raw_amr"]}\nDone.\n\n' for n, r in enumerate(ROWS, 1))
    assert [record.sentence.text for record in read(text)] == SENTENCES
    bare = "".join(f"Here is one:\n```\n{graph}\n```\nIt has (a / root).\n" for graph in GRAPHS)
    assert [entry.triples for entry in triples.read_entries(bare)] == [e.triples for e in triples.read_entries(PENMAN)]


def test_prose_under_a_header_is_told_from_a_wrapped_sentence():
    assert read(f"# ::snt Otters swim\nHere is the AMR:\n{GRAPHS[0]}")[0].graph.text == GRAPHS[0]
    assert "on one line" in read(f"# ::snt Otters swim\nas follows:\n{GRAPHS[0]}")[0].problems[0].message


def test_ibms_spans_have_a_start_and_an_end_and_isis_lists_stay_lists():
    record = read(IBM)[1]
    assert ("-", "did not") in links(record)
    assert '-~1,3\n   :ARG1 (p / person~0 :name (n / name~0 :op1 "Ana"~0' in write(
        [replace(record, origin=None)], Format.IBM_TRAINING
    )
    for markers in ("~e.0,2", "~0,2 :mod (o / other~1,2)"):
        assert ("go-02", "a c") in links(read(f"# ::tok a b c\n(g / go-02{markers})")[0])
    listed = "# ::tok Go not\n# ::alignments g~0 0~1\n(g / go-02 :polarity -)\n"
    assert links(read(listed)[0]) == [("-", "not"), ("go-02", "Go")]
    assert "::alignments" not in write([proposed(read(listed)[0])], Format.IBM_TRAINING)


def test_ibms_root_token_is_no_word():
    text = "# ::tok Go <ROOT>\n# ::node\tg\tgo-02\t0-1\n# ::node\ty\tyou\t1-2\n"
    text += "# ::root\tg\tgo-02\n(g / go-02 :ARG0 (y / you))\n"
    [record] = read(text)
    assert (record.sentence.text, links(record), record.problems) == ("Go", [("go-02", "Go")], ())
    assert triples.sentences_and_graph(text.split("\n"))[0] == ("Go",)
    assert "<ROOT>" not in write([record], Format.IBM_TRAINING)


def test_chinese_amr_has_links_of_words_roles_names_and_pronouns():
    first, second, _ = read(CHINESE)
    assert links(first) == [(":location", "在 里"), ("水獭", "水獭"), ("河", "河"), ("游-01", "游")]
    assert {('"林"', "林"), ("name", "安娜 林"), ("30", "30余"), ("person", "她"), (":poss", "的")} <= set(
        links(second)
    )
    assert [node.label for node in second.graph.nodes].count("person") == 1
    assert links(read(write([replace(second, origin=None)], Format.CHINESE_AMR))[0]) == links(second)


def test_a_moved_link_changes_only_its_own_line_of_chinese_amr():
    records = stored(CHINESE)
    moved = [replace(a, tokens=(2, 3)) if a.elements == {"x3"} else a for a in records[0].layers[0].alignments]
    records[0] = replace(records[0], layers=(Layer(tuple(moved)),))
    assert write(records, Format.CHINESE_AMR) == CHINESE.replace("  (x3 / 河)", " (x3_x4 / 河)")


def test_nodes_that_share_a_word_get_different_variables_in_chinese_amr():
    losses = Counter()
    text = "".join(corpus.write([replace(read(IBM)[1], origin=None)], Format.CHINESE_AMR, losses))
    assert "(x9 / person\n" in text and "(x1 / name :op1 x1/Ana )" in text and losses[Loss.SHARED_WORD] == 1


def test_mrps_anchors_count_characters_as_the_file_has_them():
    first, second, third = read(MRP)
    assert links(first) == [("swim-01", "swim")] and links(second) == [("-", "not"), ("name", "Ana")]
    assert second.sentence.words == ["Ana", "did", "not", "wait", ",", "sadly", "."]
    assert third.graph.edges[0].role == ":ARG1" and not third.sentence.tokens
    decomposed = MRP.replace("Otters swim", "O\\u0301ttrs swim")
    assert links(read(decomposed)[0]) == [("swim-01", "swim")]
    written = json.loads(write([replace(second, origin=None)], Format.MRP))
    assert [node.get("anchorings") or node.get("anchors") for node in written["nodes"]] == [
        [[{"from": 8, "to": 11}]],
        None,
        [{"from": 0, "to": 3}],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('%%% Otters swim\nb1 REF x1 % Otters [0...6]\nb1 otter "n.01" x1\n', "DRS clauses.*SBN"),
        ("7\tx0\troot\t-\t:top\t-\t-\tx2\t游-01\t-\n", "Chinese AMR's tuples.*text layout"),
        (MRP.replace('"amr"', '"ucca"'), "MRP of the framework ucca.*mtool"),
        (f"[{MRP.splitlines()[0]}]", "MRP as one JSON value"),
        ('{"text": "Otters swim"}', "No column has graphs in PENMAN; the columns are text"),
    ],
)
def test_what_is_not_read_is_refused_by_name(text, message):
    for reading in (read, triples.read_entries):
        with pytest.raises(SemAlignError, match=message):
            reading(text)


@pytest.mark.parametrize(
    "text",
    [
        "0-0 1-2\n\n1-0\n",
        "0\t0-0 1-2\n1\t\n2\t1-0\n",
        "0\t0-0-.93 1-2-.0\n1\n2\t1-0-.5\n",
        "[(0, 0), (1, 2)]\n[]\n[(1, 0)]",
    ],
)
def test_word_links_are_read_as_each_aligner_writes_them(text):
    assert [(entry.links, entry.fault) for entry in read_links(text)] == [
        (((0, 0), (1, 2)), ""),
        ((), ""),
        (((1, 0),), ""),
    ]


@pytest.mark.parametrize(("text", "message"), [("Lin<sep>小林\n", "pairs of words"), ("0.93 0.5\n4.1\n", "scores")])
def test_an_aligners_other_files_are_refused_by_name(text, message):
    with pytest.raises(SemAlignError, match=message):
        read_links(text)


@pytest.mark.needs_data
def test_every_real_layout_is_read_and_comes_back_or_is_refused_by_name():
    refused = {"chinese-amr-tuples.txt": "tuples", "en.drs.clf": "DRS clauses"}
    files = [path for path in (AMR_DATA.parent / "layouts").rglob("*") if path.is_file()]
    corpora = [path for path in files if "pmb" not in path.parts or ".drs." in path.name]
    assert len(corpora) >= 13
    for path in corpora:
        text = path.read_bytes().decode()
        if path.name in refused:
            with pytest.raises(SemAlignError, match=refused[path.name]):
                read(text)
            continue
        records = stored(text)
        bad = [record.problems[0].message for record in records if isinstance(record, BadRecord)]
        assert len(bad) < len(records) / 10
        assert write(records, corpus.source_format(records[0])) == text, path.name
