"""An SBN file is written again as it came, but for what was edited, and so that the PMB's reader takes it."""

import difflib
import re
from dataclasses import replace
from itertools import islice

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from semalign_core.align.corpus import align
from semalign_core.formats import corpus
from semalign_core.formats.sbn import layouts
from semalign_core.formats.sbn.drs import OPENERS, OPERATORS, ROLES, SYNSET
from semalign_core.formats.sbn.writer import for_release, text_and_drs
from semalign_core.model.alignment import Alignment, Layer, tokens_by_element
from semalign_core.model.sentence import Sentence
from semalign_core.project.exports import Export, What
from semalign_core.project.imports import Imports
from semalign_core.repair.edit import graph_text, reread, revise
from semalign_core.text.tokeniser import recut
from tests.formats.test_sbn_joined import FILES
from tests.strategies import drs_texts
from tests.support import SHARED, aligner_for, needs_data, read, read_one, write

PMB = """%%% This DRS was made by:
%%% a parser --input out/p01/d0001/en.tags\x20
otter.n.01 Name "Mo"   % Little Mo [0-9]
           NEGATION -1 % never     [10-15]
time.n.08  EQU now     %          \x20
swim.v.01  Agent -2    % swims.    [16-23] sense unsure

%%% This DRS was made by:
%%% a parser --input out/p01/d0002/en.tags\x20
rain.v.01 % It rains. [0-9]
"""
BLOCKS = (
    "Otters, release 2\n\nm1\nMo swam 5\xa0km. \notter.n.01  NEGATION <1 swim.v.01 Agent -1\n\n\n"
    "m2\nIt rains.\nrain.v.01 Oops\n\nm3\nCafe\u0301!\ncafe\u0301.n.01"
)
TABLE = (
    "Pairs\nid\ten\tzh\tsbn_en\tsbn_zh\tchecked by\n"
    'm1\tMo never swims. \t莫不游泳。\totter.n.01 Name "Mo" NEGATION <1 swim.v.01\totter.n.01 Name "莫"\tAna\n'
    "\t\t\nm2\tIt rains.\t下雨。\train.v.01\train.v.01\n"
)


def rewritten(text, edit=lambda record: record, language="en"):
    first, *others = map(replace, corpus.read(text, language))  # copies, which the writer must compare with their text
    return write([edit(first), *others], first.origin.format)


def changes(old, new):
    return [line for line in difflib.ndiff(old.split("\n"), new.split("\n")) if line[0] in "+-"]


def linked(record, **tokens):
    """Give variables other tokens, as Ana."""
    tokens_of = tokens_by_element(record.layer().alignments) | tokens
    links = tuple(Alignment(tuple(sorted(found)), frozenset([node])) for node, found in tokens_of.items() if found)
    return replace(record, layers=(Layer(links, "ana", True),))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text", [PMB, BLOCKS, TABLE, f"{FILES['lines'][0]}\nOops\n"], ids=["pmb", "blocks", "table", "lines"]
)
def test_a_file_converted_to_its_own_layout_has_the_same_bytes(semalign, tmp_path, text, line_end):
    (tmp_path / "in.sbn").write_bytes(data := text.replace("\n", line_end).encode())
    to = {PMB: "sbn", BLOCKS: "sbn-blocks", TABLE: "sbn-tsv"}.get(text, "sbn-lines")
    semalign(f"convert in.sbn --lang en --to {to} -o out.txt")
    assert (tmp_path / "out.txt").read_bytes() == data


@pytest.mark.parametrize("text", [PMB, BLOCKS], ids=["pmb", "blocks"])
def test_a_file_imported_and_exported_has_the_same_bytes(semalign, tmp_path, text):
    (tmp_path / "in.sbn").write_bytes(text.encode())
    semalign("import in.sbn --corpus otters --lang en")
    semalign("export otters --what current -o out.sbn")
    assert (tmp_path / "out.sbn").read_bytes() == text.encode()


def test_the_pmbs_links_are_not_replaced_in_place_but_our_own_are(semalign, tmp_path):
    (tmp_path / "in.sbn").write_text(PMB, "utf-8")
    assert semalign("align in.sbn --lang en -o in.sbn").returncode == 1
    assert (tmp_path / "in.sbn").read_text("utf-8") == PMB
    semalign("align in.sbn --lang en -o ours.sbn")
    assert semalign("align ours.sbn --lang en -o ours.sbn").returncode == 0


def test_a_table_converted_in_place_keeps_every_other_cell(semalign, tmp_path):
    (tmp_path / "pairs.tsv").write_text(TABLE, "utf-8")
    assert semalign("convert pairs.tsv --lang en --pmb 4 -o pairs.tsv").returncode == 0
    assert (tmp_path / "pairs.tsv").read_text("utf-8") == TABLE.replace("<1", "-1")


def test_a_table_saved_as_csv_and_back_has_all_its_columns(semalign, tmp_path):
    text = TABLE.removeprefix("Pairs\n").replace("\t\t\n", "").replace("It rains.", "-5, and rain")
    (tmp_path / "in.tsv").write_text(text, "utf-8")
    semalign("convert in.tsv --lang en -o out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8").endswith("""m2,"'-5, and rain",下雨。,rain.v.01,rain.v.01\n""")
    semalign("convert out.csv --lang en -o out.tsv")
    assert (tmp_path / "out.tsv").read_text("utf-8") == text


@pytest.mark.parametrize("name", FILES)
def test_another_release_changes_only_the_box_indices(name):
    text = FILES[name][0]
    assert rewritten(text, lambda record: for_release(record, 4)) == text.replace("<1", "-1")


def test_a_changed_link_changes_its_line_alone():
    assert changes(PMB, rewritten(PMB, lambda record: linked(record, s1=[3]))) == [
        "+ %%% links: ana (gold)",
        "- time.n.08  EQU now     %           ",
        "+ time.n.08  EQU now     % swims     [16-21]",
    ]


def test_words_that_lose_their_link_stay_in_the_sentence_and_a_remark_stays_too():
    new = rewritten(PMB, lambda record: linked(record, s2=[]))
    assert changes(PMB, new) == [
        "+ %%% links: ana (gold)",
        "+ %%% text: Little Mo never swims.",
        "- swim.v.01  Agent -2    % swims.    [16-23] sense unsure",
        "+ swim.v.01  Agent -2    % sense unsure",
    ]


def test_a_repaired_drs_changes_its_lines_alone():
    def repaired(record):
        graph = graph_text(record).replace("swim.v.01 Agent -2", "swim.v.02 Agent -2 Manner +1\nfast.r.01")
        return revise(record, graph=graph)

    assert changes(PMB, rewritten(PMB, repaired)) == [
        "- swim.v.01  Agent -2    % swims.    [16-23] sense unsure",
        "+ swim.v.02  Agent -2 Manner +1 % swims.    [16-23] sense unsure",
        "+ fast.r.01              % ",
    ]


def test_a_mended_record_keeps_its_place_its_comments_and_its_links():
    broken = PMB.replace("Agent", "Agnet")
    assert rewritten(broken, lambda bad: reread(bad, bad.source.replace("Agnet", "Agent"), "en")) == PMB
    headless = broken.split("\n", 2)[2]
    assert (
        rewritten(headless, lambda bad: reread(bad, bad.source.replace("Agnet", "Agent"), "en"))
        == PMB.split("\n", 2)[2]
    )


@pytest.mark.parametrize("name", ["blocks", "table", "table, DRS first", "rows", "csv"])
def test_a_reworded_sentence_changes_its_cell_alone(name):
    text = FILES[name][0]
    sentence = Sentence.from_words(["Mo", "never", "dives"])
    assert rewritten(text, lambda record: revise(record, sentence)) == text.replace("swims", "dives")


@pytest.mark.parametrize("text", [PMB, BLOCKS], ids=["as it came", "anew"])
def test_the_outer_box_a_note_and_tags_are_written_and_read_back(text):
    [record] = align(read(text)[:1], aligner_for("en"))
    layer = Layer((Alignment((0,), frozenset(["b0"])),), "Ana Lee", True, (("decided", "unanimous"),))
    record = replace(record, layers=(layer,), header=(*record.header, "# ::flagged", "# ::note 5 % sure: who?"))
    back = read_one(written := write([record], "sbn"))
    assert (back.layers, back.header, back.sentence) == (record.layers, record.header, record.sentence)
    assert refused_by_the_pmb(written) == []


def refused_by_the_pmb(text):
    """Its reader skips lines that begin with %%%, cuts the others at " % ", and takes one node a line."""
    label = "|".join(ROLES | OPERATORS)
    line = re.compile(rf'(?:{SYNSET.pattern}(?: +(?:{label}) (?:"[^"]*"|\S+))*|(?:{"|".join(OPENERS)}) \S+)?')
    codes = (found.split(" % ", 1)[0].strip() for found in text.split("\n") if not found.startswith("%%%"))
    return [code for code in codes if not line.fullmatch(code)]


@given(drs_texts().filter(lambda text: "%" not in text and not re.search(r"[A-Z]{5} <\d Prop", text)))
def test_the_pmbs_reader_takes_what_is_written(sbn):
    records = align(read(f"p01/d0001\nThe otter swims 5 % more.\n{sbn}\n"), aligner_for("en"))
    assert refused_by_the_pmb(write(records, "sbn").strip()) == []


@given(st.sampled_from([PMB, *(FILES[name][0] for name in ("pmb", "ours", "commented"))]), drs_texts(), st.data())
def test_any_edit_is_read_back_and_leaves_the_other_records_alone(text, sbn, data):
    first, second = read(text)
    first = aligner_for("en").prepare(first)
    words = data.draw(st.sampled_from([first.sentence.words, ["Mo", "[1-2]", "never", ",", "%", "swims"]]))
    sentence = first.sentence if words == first.sentence.words else Sentence.from_words(words)
    lines = data.draw(
        st.sampled_from([sbn, graph_text(first), f"{graph_text(first)}\n{sbn}", f"{sbn}\n{graph_text(first)}"])
    )
    record = revise(first, sentence, lines)
    nodes = [node.id for node in record.graph.nodes if re.fullmatch(r"[bs]\d+", node.id)]
    links = data.draw(st.dictionaries(st.sampled_from(nodes), st.sets(st.integers(0, len(words) - 1)), max_size=3))
    record = linked(replace(record, layers=record.layers or (Layer(()),)), **links)
    written = write([record, second], "sbn")
    back, anew = read(written)[0], read_one(write([replace(record, origin=None)], "sbn"))
    assert (back.sentence, back.sbn, back.layers) == (record.sentence, record.sbn, anew.layers)
    assert read(written)[1].origin.text == second.origin.text
    assert rewritten(written) == written


@given(st.sampled_from(list(FILES)), drs_texts())
def test_any_drs_can_take_anothers_place(name, sbn):
    text = FILES[name][0]
    first, second = read(text)
    sentence = first.sentence if first.sentence.tokens else Sentence.from_words(["Mo"])
    edited = replace(revise(first, sentence, sbn), sentence=first.sentence)
    back = read(write([edited, second], first.origin.format))
    assert [text_and_drs(record) for record in back] == [text_and_drs(edited), text_and_drs(second)]


@given(
    st.sampled_from(list(FILES)),
    st.sampled_from(["", "# Otters\n\n", "\ufeff"]),
    st.lists(
        st.tuples(st.integers(0, 400), st.sampled_from([" ", "\xa0", "\n", "\t", "%", '"', "e\u0301", "x"])), max_size=2
    ),
)
def test_a_file_with_slips_in_it_is_written_as_it_came(name, title, slips):
    text = FILES[name][0]
    for at, slip in slips:
        text = text[:at] + slip + text[at:]
    text = f"{title}{text}"
    assume(layouts.looks_like_sbn(text))
    records = read(text)
    assume(len({entry.place.format for entry in layouts.iter_split(text)}) == 1)
    assert write(records, records[0].origin.format) == text


@needs_data
def test_the_start_of_every_real_file_is_imported_and_exported_unchanged(store):
    data = SHARED / "data"
    paths = [
        *data.glob("drs/pmb?/*"),
        *data.glob("gold/*.sbn"),
        *data.glob("layouts/**/*.sbn"),
        *data.glob("names/paper-*.tsv"),
    ]
    for number, path in enumerate(paths):
        records = list(islice(corpus.read(path.read_text("utf-8"), "en"), 12))
        start = "".join(r.origin.before + r.origin.text + r.origin.after for r in records)
        assert path.read_text("utf-8").startswith(start)
        if records[0].origin.format != "sbn" or records[0].layers:  # else the proposals are added
            stored = Imports(store).add(f"c{number}", records, aligner_for("en")).corpus
            assert write(Export(store, stored, "").records(What.CURRENT), records[0].origin.format) == start, path
    assert len(paths) > 10


@needs_data
@pytest.mark.parametrize("name", ["pmb4/en.dev.multiline.sbn", "pmb5/en.long.sbn", "pmb4/en.test.tsv"])
def test_in_real_files_another_release_and_back_gives_the_same_bytes(name):
    text = (SHARED / "data" / "drs" / name).read_text("utf-8")
    own = int(name[3])
    there = write([for_release(record, 9 - own) for record in read(text)], to := read(text)[0].origin.format)
    assert {pair for pair in zip(text, there, strict=True) if pair[0] != pair[1]} <= {*zip("-+<>", "<>-+", strict=True)}
    assert there != text
    assert write([for_release(record, own) for record in read(there)], to) == text


@pytest.mark.parametrize(
    ("text", "to"),
    [
        ("# ::snt São Paulo cresce.\n# ::tok São Paulo cresce .\n(c / crescer-01)", "jamr"),
        ("# ::snt São Paulo cresce.\n# ::tok São Paulo cresce .\n(c / crescer-01)", "isi"),
        ("# ::snt São Paulo cresce.\n# ::tok São Paulo cresce .\n(c / crescer-01)", "jsonl"),
        ("# ::snt São Paulo cresce.\n# ::tok São Paulo cresce .\n(c / crescer-01)", "umr"),
        ("# :: snt1 São Paulo cresce.\nWords: São Paulo cresce .\n# sentence level graph:\n(s1c / crescer-01)", "umr"),
        ("%%% id: a\ncity.n.01 % São Paulo [0-9]\ngrow.v.01 % cresce. [10-17]", "sbn"),
    ],
)
@pytest.mark.parametrize("words", ["SãoPaulo cresce .", "São Pau lo cresce.", "SãoPa ulocresce ."])
def test_new_tokens_leave_the_sentence_as_it_was(text, to, words):
    record = read_one(text)
    back = read_one(write([revise(record, recut(record.sentence, words.split()))], to))
    assert (back.sentence.text, back.sentence.words) == ("São Paulo cresce.", words.split())
    assert recut(back.sentence, record.sentence.words) == record.sentence
