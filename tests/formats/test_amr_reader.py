import unicodedata

import pytest

from semalign_core.alignment import Kind
from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus
from semalign_core.formats.decoding import decode
from semalign_core.record import BadRecord, Record
from tests.support import needs_data, read, read_one, read_shared, spell

CLEAN = """# ::id 1
# ::snt A lontra não nada.
(n / nadar-01 :polarity -
   :ARG0 (l / lontra))

# ::id 2
# ::snt Chove.
(c / chover-01)
"""
SWIM = "(s / swim-01 :ARG0 (o / otter))"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\n\n").encode(),
        CLEAN.replace("\n", " \t\n").encode(),
        CLEAN.replace("\n\n", "\n").encode(),
        CLEAN.replace("# ::id 2", "\ufeff# ::id 2").encode(),
        unicodedata.normalize("NFD", CLEAN).encode(),
        ("# My corpus (version 2)\n\n" + CLEAN).encode(),
        ("My corpus (version 2)\n\n" + CLEAN + "\n# the end").encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_records(data):
    def essence(records):
        return [(r.id, r.sentence, r.graph, r.header, r.problems) for r in records]

    assert essence(read(decode(data))) == essence(read(CLEAN))


def test_a_legacy_encoding_is_named_not_guessed():
    with pytest.raises(SemAlignError, match=r"line 2.*--encoding windows-1252"):
        decode(CLEAN.encode("cp1252"))
    assert decode(CLEAN.encode("cp1252"), "windows-1252") == CLEAN


@pytest.mark.parametrize("separator", ["\n", "\n\n"])
@pytest.mark.parametrize("bad", ["(g / go-02))", "(g / go-02", "(c / cup :quant 3/4)", '(n / name :op1 "Lena"")', ""])
def test_a_bad_record_keeps_its_place(bad, separator):
    first, second = read(f"# ::id a\n# ::snt Go\n{bad}{separator}# ::id b\n# ::snt Otters swim\n{SWIM}")
    assert isinstance(first, BadRecord)
    assert (first.problems[0].line, first.problems[0].record_id) == (3 if bad else 1, "a")
    assert (second.id, second.sentence.text, second.graph.text) == ("b", "Otters swim", SWIM)


def test_graphs_without_headers_stay_apart():
    first, second = read("(g / go-02))\n(o / otter)")
    assert [(first.line, first.problems[0].message), (second.line, second.source)] == [
        (1, "One ')' too many; remove it"),
        (2, "(o / otter)"),
    ]


def test_a_sentence_runs_to_the_end_of_its_line():
    text = "Call std::sort or type :: twice ::id 4"
    assert read_one(f"# ::snt {text}\n(c / call-01)").sentence.text == text


def test_a_record_without_a_sentence_does_not_borrow_the_next():
    first, second = read(f"# ::sent Otters swim\n{SWIM}\n# ::snt Owls hoot\n(h / hoot-01)")
    assert first.problems[0].describe() == "line 1: No ::snt or ::tok; rename ::sent to ::snt"
    assert second.sentence.text == "Owls hoot"


def test_tokens_are_chosen_by_language():
    text = f"# ::tok-en Otters swim\n# ::tok-pt Lontras nadam\n{SWIM}"
    assert next(corpus.read(text, "pt")).sentence.words == ["Lontras", "nadam"]


def test_both_alignment_lines_are_kept_and_node_lines_are_not_metadata():
    record = read_one(
        "# ::tok Otters swim\n# ::alignments 0-1|0.0 1-2|0 ::annotator ana ::gold\n"
        "# ::alignments 1-2|0 ::annotator Aligner v.03 ::date 2014\n"
        f"# ::node\t0\tswim-01\t1-2\n# ::root\t0\tswim-01\n{SWIM}"
    )
    assert [(layer.annotator, layer.gold, layer.tags, spell(record, layer.alignments)) for layer in record.layers] == [
        ("ana", True, (), ["Otters=otter", "swim=swim-01"]),
        ("Aligner v.03", False, (("date", "2014"),), ["swim=swim-01"]),
    ]
    assert record.header == ("# ::tok Otters swim",)


def test_node_lines_alone_give_the_alignments():
    record = read_one(f"# ::tok Otters swim\n# ::node\ts\tswim-01\t1-2\n# ::node\to\totter\t0-1\n{SWIM}")
    assert spell(record) == ["Otters=otter", "swim=swim-01"]


def test_a_link_stays_on_its_node_when_branches_are_swapped():
    record = read_one(
        "# ::tok otters eat fish\n# ::alignments 0-1|0.0\n(e / eat-01 :ARG0 (o / otter) :ARG1 (f / fish))"
    )
    swapped = read_one("# ::tok otters eat fish\n(e / eat-01 :ARG1 (f / fish) :ARG0 (o / otter))")
    assert spell(swapped, record.layer().alignments) == ["otters=otter"]


@pytest.mark.parametrize(
    ("items", "cause"),
    [
        ("1-1 0-1.2", "no address 1.2"),
        ("1-1 7-1.1", "only 2 tokens"),
        ("1-2|0 0-1|0.4", "no address 0.4"),
        ("1-2|0 0-9|0.0", "only 2 tokens"),
        ("1-2|0 0-0|0.0", "empty"),
    ],
)
def test_a_bad_alignment_names_sentence_and_address_and_the_rest_is_read(items, cause):
    record = read_one(f"# ::id s7\n# ::tok Otters swim\n# ::alignments {items}\n{SWIM}")
    [problem] = record.problems
    assert (problem.line, problem.record_id) == (3, "s7")
    assert cause in problem.message
    assert "Otters swim" in problem.message
    assert spell(record) == ["swim=swim-01"]


def test_isi_counts_an_xml_tag_as_one_token_and_a_leading_one_as_none():
    record = read_one('# ::tok <p> Otters <a href="x"> swim </a>\n(s / swim-01~e.2 :ARG0 (o / otter~e.0))')
    assert spell(record) == ["Otters=otter", "swim=swim-01"]


def test_a_starred_item_is_a_reentrancy():
    record = read_one(f"# ::tok Otters swim they\n# ::alignments 0-1|0.0 *2-3|0.0\n{SWIM}")
    assert (spell(record), spell(record, kind=Kind.REENTRANCY)) == (["Otters=otter"], ["they=otter"])


def test_xml_is_read_despite_missing_tags_and_expands_nothing():
    first, second = read(
        '<!DOCTYPE amrset [<!ENTITY x SYSTEM "secret.txt">]>\n'
        '<amrset><sntamr><sentence id="1">P&amp;D &x;</sentence>\n'
        f'<amr>{SWIM}</amr>\n<sntamr><sentence id="2">Go</sentence><amr>\n(g / go-02))</amr></sntamr></amrset>'
    )
    assert (first.id, first.sentence.text, first.graph.text) == ("1", "P&D &x;", SWIM)
    assert (second.id, second.problems[0].line) == ("2", 5)


@pytest.mark.parametrize("text", ["", "just some prose", "id\ten\tzh\n1\tHi\t你好"])
def test_a_file_of_another_kind_is_refused(text):
    with pytest.raises(SemAlignError, match="No records found"):
        read(text)


def test_an_overlong_sentence_is_refused_alone():
    first, second = read(f"# ::snt {'la ' * 4000}\n{SWIM}\n# ::snt Otters swim\n{SWIM}")
    assert "10,000 characters" in first.problems[0].message
    assert isinstance(second, Record)


@needs_data
@pytest.mark.parametrize(
    ("name", "records", "unreadable", "with_problems"),
    [
        ("amr-br.txt", 1526, 0, 3),
        ("amr-br.xml", 1527, 0, 3),
        ("amrnews.txt", 870, 0, 1),
        ("amrnews-test.txt", 244, 0, 0),
        ("amrscien.txt", 200, 1, 1),
        ("opisums.txt", 404, 1, 7),
        ("little-prince-en.txt", 1562, 0, 0),
        ("english_umr-0001.umr", 28, 0, 0),
        ("english_umr-0004.umr", 141, 0, 0),
        ("chinese_umr-0025.umr", 1500, 67, 126),
    ],
)
def test_published_corpora_are_read_whole(name, records, unreadable, with_problems):
    found = read_shared(name)
    counts = len(found), sum(isinstance(r, BadRecord) for r in found), sum(bool(r.problems) for r in found)
    assert counts == (records, unreadable, with_problems)


def test_a_sentence_wrapped_onto_a_second_line_is_one_bad_record():
    assert "a sentence must be on one line" in read_one(f"# ::snt Otters\nswim fast\n{SWIM}").problems[0].message
