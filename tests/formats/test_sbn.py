import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.align.corpus import align
from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus
from semalign_core.formats.decoding import read_text
from semalign_core.formats.penman import read_graph
from semalign_core.formats.sbn import layouts
from semalign_core.formats.sbn.drg import to_penman
from semalign_core.formats.sbn.drs import in_release, read_drs
from semalign_core.formats.sbn.entries import read_entries, read_pasted
from semalign_core.model.record import BadRecord
from tests.strategies import drs_texts
from tests.support import SHARED, aligner_for, needs_data, read, read_one, spell, write

DRS_DATA = SHARED / "data" / "drs"
FIRST = 'female.n.02 Name "Ann Lee" NEGATION <1 swim.v.01 Agent -1'
SECOND = "rain.v.01"
ROWS = [("p01/d0001", 'Ann Lee never "swims".', FIRST), ("p01/d0002", "It rains.", SECOND)]
MULTI_LINE = """%%% made from out/p01/d0001/en.parse.tags
female.n.02 Name "Ann Lee" % Ann Lee [0-7]
            NEGATION <1    % never [8-13]
swim.v.01   Agent -1       % "swims". [14-22]

%%% made from out/p01/d0002/en.parse.tags
rain.v.01 % It rains. [0-9]
"""


def links(text):
    return [edge[:3] for edge in read_drs(text).edges if edge.label != "member"]


def test_box_indices_say_which_box_links():
    text = "a.n.01 NEGATION <1 NEGATION <1 CONJUNCTION <2 say.v.01 Proposition >1 CONTINUATION <0 b.n.01"
    assert links(text) == [
        ("b0", "NEGATION", "b1"),
        ("b1", "NEGATION", "b2"),
        ("b1", "CONJUNCTION", "b3"),
        ("s1", "Proposition", "b4"),
    ]


def test_release_4_gives_the_same_graph():
    five = "say.v.01 Proposition >1 Agent +1 otter.n.01 ATTRIBUTION <1 swim.v.01"
    four = "say.v.01 Proposition +1 Agent +1 otter.n.01 ATTRIBUTION -1 swim.v.01"
    assert links(four) == links(five)
    assert (in_release(read_drs(five), 4), in_release(read_drs(four), 5)) == (four, five)


def test_offsets_of_two_digits_and_negative_numbers():
    assert links("a.n.01 Theme +10 Value -5 " + "b.n.01 " * 10) == [("s0", "Theme", "s10"), ("s0", "Value", "-5")]
    assert read_drs("a.n.01 Value -5").flaws == {}


def test_a_cycle_is_judged_after_inversion():
    assert read_drs("a.n.01 Theme +1 b.n.01 PartOf -1").flaws == {}
    assert list(read_drs("a.n.01 Theme +1 b.n.01 Agent -1").flaws) == list(read_drs("a.n.01 EQU +0").flaws) == ["cycle"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("otter.n.01 Agnet -1", "Token 2, Agnet: it is no concept"),
        ("otter.n.01 Name Ann Lee", "needs quotes"),
        ("otter.n.01 Agent swim.v.01", "Token 2, Agent: its argument is missing"),
        ('otter.n.01 Name "Ann swim.v.01', 'Token 3, "Ann: the quotation is not closed'),
        ("NEGATION 1 otter.n.01", "Token 2, 1: NEGATION needs a box index"),
        ("Agent -1", "no concept comes before it"),
        ("otter.n.01 Agent +2", "Token 3, +2: it reaches no concept"),
        ("otter.n.01 " * 2001, "which is the limit"),
    ],
    ids=lambda text: text[:25],
)
def test_an_ill_formed_line_gets_its_position_and_cause(text, message):
    entries = read_entries(f"{SECOND}\n{text}\n{SECOND} EQU now")
    assert [bool(entry.problems) for entry in entries] == [False, True, False]
    assert (entries[1].problems[0].line, message in entries[1].problems[0].message) == (2, True)


def test_the_penman_forms():
    drg = read_drs('wet.a.01 AttributeOf +1 city.n.01 Name "新 北市"')
    assert " ".join(to_penman(drg).split()) == (
        '(b0 / "box" :member (s0 / "wet.a.01" :Attribute-of (s1 / "city.n.01" :Name "新 北市")) :member s1)'
    )
    assert " ".join(to_penman(drg, fine=True).split()) == (
        '(b0 / "box" :member (s0 / "synset" :lemma "wet" :pos "a" :sense "01" :Attribute-of '
        '(s1 / "synset" :lemma "city" :pos "n" :sense "01" :Name (c0 / "新 北市"))) :member s1)'
    )


@given(drs_texts())
def test_penman_holds_every_node_and_edge(text):
    drg = read_drs(text)
    graph = read_graph(to_penman(drg))
    assert {variable: graph.name_of(variable) for variable in drg.labels} == drg.labels
    assert sum(edge.role != ":unlinked" for edge in graph.edges) == len(drg.edges)
    assert read_drs(in_release(drg, 4)).edges == drg.edges


@given(drs_texts(), st.integers(0, 99), st.integers(0, 4), st.text('"<>+-. 1a%', max_size=3))
def test_damage_gives_a_graph_or_our_own_error(text, at, cut, inserted):
    with contextlib.suppress(SemAlignError):
        drg = read_drs(text[:at] + inserted + text[at + cut :])
        assert read_graph(to_penman(drg)).is_drg


def quoted(cell):
    return '"{}"'.format(cell.replace('"', '""'))


@pytest.mark.parametrize(
    "text",
    [
        "".join("\n".join(row) + "\n\n" for row in ROWS),
        "".join("\n".join(row) + "\n" for row in ROWS),
        "My corpus\n\n" + "".join("\r\n\r\n".join(row) + "\r\n\r\n" for row in ROWS),
        "".join("\t".join(row) + "\n" for row in [("ID", "Text", "SBN"), *ROWS]),
        "".join("\t".join(row) + "\n" for row in ROWS),
        "".join("\t".join(map(quoted, row)) + "\n" for row in [("id", "text", "sbn"), *ROWS]),
        "Title\n" + "".join(";".join(map(quoted, row)) + "\n" for row in [("id", "text", "sbn"), *ROWS]) + ";;\n",
        MULTI_LINE,
    ],
)
def test_every_layout_gives_the_same_records(text):
    assert [(r.id, r.sentence.text, r.sbn) for r in read(text)] == ROWS


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_block_without_its_text_does_not_take_its_id_for_the_sentence(place, gap):
    blocks = [[f"rain-{number}", "It rains.", SECOND] for number in (8, 9, 10)]
    del blocks[place][1]
    records = read("".join("\n".join(block) + "\n" + gap for block in blocks))
    assert [record.id for record in records] == ["rain-8", "rain-9", "rain-10"]
    assert [isinstance(record, BadRecord) for record in records] == [at == place for at in range(3)]


def test_a_block_without_its_id_keeps_its_sentence():
    records = read(f"rain-1\nIt rains.\n{SECOND}\n\nIt rained in 1984.\n{SECOND}\n")
    assert [record.sentence.text for record in records] == ["It rains.", "It rained in 1984."]


def test_a_table_with_two_drs_columns_is_read_by_language():
    text = f"id\ten\tzh\tsbn_en\tsbn_zh\n1\tIt rains.\t下雨。\t{SECOND}\tsnow.v.01\n"
    assert next(corpus.read(text, "zh")).sentence.text == "下雨。"
    with pytest.raises(SemAlignError, match="several DRS columns"):
        read(text)


def test_comments_give_the_links():
    assert spell(read(MULTI_LINE)[0]) == ['Ann Lee=female.n.02+"Ann Lee"', "never=box", '" swims " .=swim.v.01']


@pytest.mark.parametrize("to", ["sbn", "sbn-blocks", "sbn-tsv", "sbn-lines", "jsonl"])
@given(st.lists(drs_texts(), min_size=1, max_size=3))
def test_round_trips_keep_the_drs_and_a_bad_records_place(to, texts):
    rows = "".join(
        f"p01/d000{n}\nThe otter swims 5 % more.\n{text}\n\n" for n, text in enumerate([*texts, "x.n.01 Oops"])
    )
    records = list(align(read(rows), aligner_for("en")))
    *back, bad = read(write(records, to))
    assert ([record.sbn for record in back], isinstance(bad, BadRecord)) == (texts, True)
    if to in ("sbn", "jsonl"):
        assert [(r.id, r.sentence, r.layers) for r in back] == [(r.id, r.sentence, r.layers) for r in records[:-1]]


def test_drss_without_sentences_cannot_be_aligned():
    with pytest.raises(SemAlignError, match="without their sentences"):
        list(align([read_one(FIRST)], aligner_for("en")))


@needs_data
@pytest.mark.parametrize(
    ("name", "size"),
    [
        *(("pmb5/en.train.sbn", 9560), ("pmb5/en.dev.sbn", 1195), ("pmb5/en.test.sbn", 1195), ("pmb5/en.long.sbn", 40)),
        *(("pmb5/de.test.sbn", 936), ("pmb5/it.test.sbn", 576), ("pmb5/nl.test.sbn", 447)),
        *(("pmb4/en.dev.multiline.sbn", 1167), ("pmb4/en.test.tsv", 1042)),
    ],
)
def test_all_the_gold_reads(name, size):
    records = read(read_text(DRS_DATA / name))
    assert (len(records), [record.problems for record in records if isinstance(record, BadRecord)]) == (size, [])


@needs_data
def test_penman_equals_the_released_tools():
    folder, equal = DRS_DATA / "scorer-reference" / "zh-dev", 0
    for entry, line in zip(
        read_entries(read_text(folder / "gold.sbn")),
        (folder / "expected-pairs.jsonl").read_text("utf-8").splitlines(),
        strict=True,
    ):
        expected = json.loads(line)
        forms = ((False, "gold_penman_smatch2"), (True, "gold_penman_smatch1_repaired"))
        equal += all(to_penman(entry.drg, fine=fine).split() == expected[key].split() for fine, key in forms)
    assert equal == 981  # the other 19 have box pointers, other box indices or twin edges, which that tool garbles


@pytest.mark.parametrize("delimiter", "\t,")
def test_a_line_break_in_a_quoted_cell_shifts_no_rows(delimiter):
    rows = ["id|text|sbn", 'a|"Mo\nswims."|"otter.n.01\nName ""Mo"""', "b|Rain.|rain.n.01"]
    entries = list(layouts.iter_split("\n".join(rows).replace("|", delimiter)))
    assert [entry[:3] for entry in entries] == [("a", "Mo swims.", 'otter.n.01 Name "Mo"'), ("b", "Rain.", "rain.n.01")]


def test_a_stray_quote_in_a_table_swallows_no_rows():
    entries = list(layouts.iter_split('id\ttext\tsbn\na\t"Mo\nb\tRain."\train.n.01\n```'))
    assert [entry.id for entry in entries] == ["a", "b"]


def test_no_break_spaces_in_headers_are_spaces():
    [entry] = layouts.iter_split("%%% id: a\n%%% text: It rains.\nrain.v.01 % rains [3-8]".replace(" ", "\xa0"))
    assert entry[:3] == ("a", "It rains.", "rain.v.01")


@pytest.mark.parametrize(
    "text",
    [
        'film.n.01 Name "100% Fun" end.v.01 Theme -1',
        'film.n.01\nName "100% Fun"\nend.v.01 Theme -1',
        'film.n.01 Name "100% Fun" % It [0-2]\n\nend.v.01 Theme -1 % ends [3-7]',
        'It ends.\nfilm.n.01 Name "100% Fun"\nend.v.01 Theme -1',
        'film-1\nIt ends.\nfilm.n.01 Name "100% Fun" end.v.01 Theme -1',
        'film\nIt ends.\nfilm.n.01 Name "100% Fun"\nend.v.01 Theme -1\n',
        'film-1\tIt ends.\tfilm.n.01 Name "100% Fun" end.v.01 Theme -1',
    ],
)
def test_a_pasted_drs_is_one_however_it_is_laid_out(text):
    [entry] = read_pasted(text)
    assert entry.drg.to_sbn() == 'film.n.01 Name "100% Fun" end.v.01 Theme -1'


def test_a_percent_sign_in_a_name_begins_no_comment():
    lines = ['film.n.01 Name "100% Fun" end.v.01 Theme -1', 'film.n.01 Name "5 % Fun"']
    assert [entry.drg.to_sbn() for entry in read_entries("\n".join(lines))] == lines


def test_offsets_that_put_two_words_in_one_place_are_reported():
    [problem] = read_one("otter.n.01 % Otters [0-6]\nswim.v.01 Agent -1 % swim [2-6]").problems
    assert "different words in one place" in problem.message
