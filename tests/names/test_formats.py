import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.errors import SemAlignError
from semalign_core.formats.pairs.dictionary import read_dictionary, write_dictionary
from semalign_core.formats.pairs.reader import read_pairs, read_parallel
from semalign_core.formats.pairs.word_links import read_links, write_pharaoh
from semalign_core.formats.pairs.writer import write_pairs
from semalign_core.formats.sbn.drs import can_be_written, find_names, replace_names
from semalign_core.model.pair import Pair
from semalign_core.names.parallel_files import read_text_files
from tests.names.support import a3

COLUMNS = ["id", "en", "zh", "sbn_en"]
ROWS = [
    ("a", '"Hi," said Lena.', "莉娜说：“嗨。”", 'female.n.02 Name "Lena" say.v.01 Agent -1'),
    ("b", "Otters swim; fish, too.", "水獭会游泳。", "otter.n.02 swim.v.01 Agent -1"),
]
TABLE = "".join("\t".join(row) + "\n" for row in [COLUMNS, *ROWS])

names = st.text("AbéZ 莉娜瑪·'&%.-《1", min_size=1, max_size=12).filter(can_be_written)
english = st.text("Ab é,;'\"#.?", max_size=15).map(lambda rest: f"A{rest}".strip())
chinese = st.text('莉瑪𠮷 。，“"a1', max_size=15).map(lambda rest: f"莉{rest}".strip())
spaces = st.sampled_from([" ", "  ", "\xa0"])
links = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), unique_by=lambda link: link[1]).map(
    lambda found: tuple(sorted(found))
)
soup = st.lists(
    st.sampled_from([*'\t\t\n\n\r" ,;#莉a1', "|||", "0-1", "Name", "a.n.01", "NULL ({ 1 })", "# Sentence pair (1)"])
).map("".join)


def sbn_of(listed, space=" "):
    return space.join(["entity.n.01 Name ?", *(f'city.n.01{space}Name{space}"{name}" Of -1' for name in listed)])


def fields(pairs):
    return [(pair.id, pair.en, pair.zh, pair.sbn_en) for pair in pairs]


def resaved(rows, **options):
    csv.writer(text := io.StringIO(), **options).writerows([COLUMNS, *rows])
    return text.getvalue()


@given(st.lists(st.tuples(names, names), max_size=4), spaces)
def test_replacing_names_keeps_every_other_byte(changes, space):
    old, new = [change[0] for change in changes], [change[1] for change in changes]
    assert find_names(sbn_of(old, space)) == old
    assert replace_names(sbn_of(old, space), new) == sbn_of(new, space)


@pytest.mark.parametrize("name", ["", " ", 'a"b', "a\tb", "a\nb", "a city.n.01"])
def test_a_name_that_would_break_the_drs_is_refused(name):
    with pytest.raises(SemAlignError, match="A name cannot be empty"):
        replace_names('city.n.01 Name "Oslo"', [name])


def test_an_unclosed_name_is_closed_when_replaced():
    assert replace_names('a.n.01 Name "小林 b.n.01 Name "X"', ["林", "Y"]) == 'a.n.01 Name "林" b.n.01 Name "Y"'


@given(st.lists(st.tuples(english, chinese, st.lists(names, max_size=2)), min_size=1, max_size=4))
def test_tables_round_trip_also_through_a_spreadsheet(generated):
    rows = [(f"p{at}", en, zh, sbn_of(["Lena", *listed])) for at, (en, zh, listed) in enumerate(generated)]
    text = write_pairs([Pair(*row) for row in rows])
    assert write_pairs(read_pairs(text)) == text
    for saved in (text, resaved(rows), resaved(rows, delimiter=";"), resaved(rows, delimiter="\t")):
        assert fields(read_pairs(saved)) == rows


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        f"My corpus\n\n{TABLE}\n\t\t\t\n",
        TABLE.replace("id\ten\tzh", "ID \tEnglish\tChinese"),
        TABLE.replace("\n", "\t\n"),
        TABLE.replace("\nb\t", "\nid\ten\tzh\tsbn_en\nb\t"),
        resaved(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    ],
)
def test_a_table_as_people_save_it(text):
    assert fields(read_pairs(text)) == ROWS


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("x\tHi.", "has 2 cells"),
        ("x\tHi.\tthere\t嗨。\ta.n.01", "has 5 cells"),
        ("x\t\t嗨。\ta.n.01", "English sentence is empty"),
        ("x\t嗨。\tHi.\ta.n.01", "swapped"),
        ('x\t"Hi.\t嗨。\tnothing', "no concept"),
        ('x\tHi.\t嗨。\ta.n.01 Name "Lena', "not closed"),
        ("x\tHi.\t嗨。\ta.n.01 Name “Lena”", "curly quotes"),
        ('x\tHi.\t嗨。\ta.n.01 Name ""', "empty name"),
        (f"x\tHi.\t{'嗨' * 3001}\ta.n.01", "3,000 characters"),
        (f"x\tHi.\t嗨。\t{sbn_of('a' * 101)}", "100 names"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_keeps_its_place(row, message):
    first, bad, last = read_pairs(TABLE.replace("\nb\t", f"\n{row}\nb\t"))
    assert fields([first, last]) == ROWS
    [problem] = bad.problems
    assert (problem.line, problem.record_id) == (3, "x")
    assert message in problem.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Hi.\t嗨。", "must name the columns"),
        ("id\ten\tzh\n1\ta\tb", "no column sbn_en"),
        ("en\tzh\tsbn_en\tZH\n", "two columns named zh"),
        ("en\tzh\tsbn_en\n", "no rows"),
    ],
)
def test_what_is_no_table_of_pairs_is_refused(text, message):
    with pytest.raises(SemAlignError, match=message):
        read_pairs(text)


def test_parallel_text_files():
    en, zh, sbn = ("".join(f"{row[column]}\r\n" for row in ROWS) for column in (1, 2, 3))
    wanted = [(str(number), *row[1:]) for number, row in enumerate(ROWS, 1)]
    assert fields(read_text_files(en, zh + "\n\n", sbn)) == wanted
    assert fields(read_text_files("".join(f"{row[1]} ||| {row[2]}\n" for row in ROWS), "", sbn)) == wanted
    with pytest.raises(SemAlignError, match="en has 2, zh has 1, sbn_en has 2"):
        read_text_files(en, ROWS[0][2], sbn)
    with pytest.raises(SemAlignError, match="Chinese sentences are missing"):
        read_text_files(en, "", sbn)


def test_an_empty_side_is_reported_on_its_true_line_and_keeps_its_place():
    text, problems = "\n ||| 小林 来 了\nLin came||| 小林 来 了\n", []
    assert read_parallel(text, problems) == [("", "小林 来 了"), ("Lin came", "小林 来 了")]
    assert [problem.describe() for problem in problems] == ["line 2: The English sentence is empty"]
    bad, good = read_text_files(text[1:], "", "a.n.01\nb.n.01\n")
    assert (bad.problems[0].line, good.en, good.sbn_en) == (1, "Lin came", "b.n.01")


@pytest.mark.parametrize(
    "layout", ["{en}\t{zh}\tCC-BY 2.0 #1", "7\t{zh}\t8\t{en}", "zh,en\n{zh},{en}", '"{en}"\t"{zh}"', "{en} ||| {zh}"]
)
def test_layouts_of_parallel_text(layout):
    assert read_parallel(layout.format(en="Lin came.", zh="小林来了。")) == [("Lin came.", "小林来了。")]


@given(st.lists(links, min_size=1).filter(any))
def test_links_round_trip(listed):
    words = list("abcdef")
    for text in (write_pharaoh(listed), a3(*((words, words, each) for each in listed))):
        assert [entry.links for entry in read_links(text)] == listed


def test_the_joined_parts_of_mgiza_are_put_in_order():
    first, second, third = a3(*(([word], ["x"], ()) for word in "abc")).split("# ")[1:]
    assert [entry.source for entry in read_links(f"# {first}# {third}# {second}")] == [("a",), ("b",), ("c",)]


def test_an_unreadable_entry_shifts_no_other():
    assert [(entry.links, bool(entry.fault)) for entry in read_links("0-0\n0_1\n1-1")] == [
        (((0, 0),), False),
        ((), True),
        (((1, 1),), False),
    ]
    text = a3((["a"], ["x"], [(0, 4)]), (["b"], ["y"], [(0, 0)]))
    assert [(entry.line, entry.fault[:18], entry.links) for entry in read_links(text)] == [
        (1, "a link points past", ()),
        (4, "", ((0, 0),)),
    ]


def test_gizas_table_of_probabilities_is_named():
    with pytest.raises(SemAlignError, match=r"a3 table .* A3\.final is wanted"):
        read_links("2 1 4 100 0.5\n1 1 4 100 0.25\n")


@given(st.dictionaries(english, st.dictionaries(names.map(str.strip), st.integers(1, 999), min_size=1)))
def test_dictionaries_round_trip(counts):
    assert read_dictionary(write_dictionary(counts)) == counts


@pytest.mark.parametrize(
    ("row", "count"),
    [
        *(
            (f"Lena\t莉娜\t{written}", 2000)
            for written in ("2,000", "2 000", "2\u202f000", "2'000", "2,000.00", "2000,0", "２，０００")
        ),
        ("Lena\t莉娜\t2.000.000", 2_000_000),
        ("Lena;莉娜;2,00", 2),
        ("Lena,莉娜,2,000", 2000),
        ('Lena,莉娜,"2,000"', 2000),
    ],
)
def test_a_count_may_have_its_thousands_marked(row, count):
    assert read_dictionary(row) == {"Lena": {"莉娜": count}}


def test_a_count_that_can_be_read_in_two_ways_is_refused():
    with pytest.raises(SemAlignError, match=r"line 2: The count 2\.000 may be 2 or 2000"):
        read_dictionary("Lena\t丽娜\t3\nLena\t莉娜\t2.000", [])


def test_bad_rows_of_a_dictionary_are_reported():
    text, problems = "Lena\t莉娜\t2.0\n莉娜\tLena\nOslo\t\nKay\t凯\tmany\nLena\t莉娜\n", []
    assert read_dictionary(text, problems) == {"Lena": {"莉娜": 3}}
    assert [problem.line for problem in problems] == [2, 3, 4]
    with pytest.raises(SemAlignError, match="line 2: A row needs"):
        read_dictionary(text)


@pytest.mark.parametrize("read", [read_pairs, read_parallel, read_links, read_dictionary])
@given(st.sampled_from(["", "id\ten\tzh\tsbn_en\n", "en,zh,sbn_en\n"]), soup)
def test_any_text_is_read_or_refused_with_a_message(read, header, text):
    try:
        assert len(read(header + text)) <= len(text.splitlines()) + 2
    except SemAlignError as error:
        assert error.message


def test_decomposed_accents_are_composed_in_sentences_and_names_but_written_back_as_they_came():
    text = 'id\ten\tzh\tsbn_en\na\tZoe\u0301\t佐伊\tcafe\u0301.n.01 Name "Zoe\u0301"\n'
    assert fields(read_pairs(text)) == [("a", "Zoé", "佐伊", 'cafe\u0301.n.01 Name "Zoé"')]
    assert write_pairs(read_pairs(text)) == text
