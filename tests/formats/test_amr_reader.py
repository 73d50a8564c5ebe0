import unicodedata
from dataclasses import replace

import penman
import pytest

from semalign_core.align.corpus import align
from semalign_core.errors import SemAlignError
from semalign_core.formats import corpus
from semalign_core.formats.decoding import decode
from semalign_core.model.alignment import Kind
from semalign_core.model.record import BadRecord, Record
from tests.support import aligner_for, needs_data, read, read_one, read_shared, spell, write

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


@pytest.mark.parametrize("ids", ["w a b 0 1", "3 1 0 4 2"])
def test_node_lines_with_other_ids_than_addresses(ids):
    meet, first, second, ann, other_ann = ids.split()
    nodes = [
        (other_ann, "Ann", "2-3"),
        (second, "name", "2-3"),
        (meet, "meet-03", "1-2"),
        (first, "name", "0-1"),
        (ann, "Ann", "0-1"),
    ]
    edges = [(meet, "ARG0", first), (meet, "ARG1", second), (first, "op1", ann), (second, "op1", other_ann)]
    lines = [
        "# ::tok Ann met Ann",
        *("# ::node\t" + "\t".join(node) for node in nodes),
        f"# ::root\t{meet}\tmeet-03",
        *(f"# ::edge\t_\t{role}\t_\t{source}\t{target}\t" for source, role, target in edges),
        '(w / meet-03 :ARG0 (a / name :op1 "Ann") :ARG1 (b / name :op1 "Ann"))',
    ]
    assert "# ::alignments 0-1|0.0+0.0.0 1-2|0 2-3|0.1+0.1.0\n" in write(read("\n".join(lines)), "jamr")


def test_a_node_line_that_fits_no_node_is_reported():
    record = read_one("# ::tok Owls hoot\n# ::node\to\towl\t0-1\n# ::node\t0\thoot\t1-2\n(o / owl)")
    assert spell(record) == ["Owls=owl"]
    assert "no address 0=hoot" in record.problems[0].message


@pytest.mark.parametrize("tokens", ['["Well", ",", " ", "owls", "hoot", "!"]', "Well , _ owls hoot !"])
def test_links_count_amrlibs_tokens(tokens):
    record = read_one(f"# ::snt Well,  owls hoot!\n# ::tokens {tokens}\n(h / hoot-01~e.4 :ARG0 (o / owl~e.3))")
    assert spell(record) == ["owls=owl", "hoot=hoot-01"]


def test_a_tag_joined_by_an_at_sign_is_one_isi_token():
    record = read_one(
        '# ::tok See [ @<ref type="book" to="B7"> 7 </ref>@ ] now\n(s / see-01~e.0 :ARG1 7~e.3 :time (n / now~e.6))'
    )
    assert spell(record) == ["See=see-01", "7=7", "now=now"]


@pytest.mark.parametrize(("owl", "hoot"), [(0, 2), (1, 3)])
def test_an_opening_tag_counts_where_the_links_show_that_it_does(owl, hoot):
    record = read_one(f"# ::tok <i> Owls </i> hoot loudly .\n(h / hoot-01~e.{hoot} :ARG0 (o / owl~e.{owl}))")
    assert spell(record) == ["Owls=owl", "hoot=hoot-01"]


@pytest.mark.parametrize(
    ("sentence", "words"),
    [
        ("It opens on Nov. 29 , I 'm told .", "It opens on Nov. 29 , I 'm told ."),
        ("Is it Nov. 29 ?", "Is it Nov. 29 ?"),
        ('" It opens in Nov. . "', '" It opens in Nov. . "'),
        ("Yes, it opens .", "Yes , it opens ."),
        ("Yes , it opens.", "Yes , it opens ."),
        ("Doesn't it open ?", "Does n't it open ?"),
    ],
)
def test_a_sentence_is_cut_only_if_it_is_not_tokenised(sentence, words):
    [record] = align(read(f"# ::snt {sentence}\n(o / open-01)"), aligner_for("en"))
    assert record.sentence.words == words.split()


def test_xml_under_a_title():
    entries = (f'<sntamr><sentence id="{n}">Owl</sentence>\n<amr>\n(o / owl)\n</amr></sntamr>\n' for n in "ab")
    found = read(f"Birds, volume 2\n<amrset>\n{''.join(entries)}</amrset>")
    assert [(record.id, record.problems) for record in found] == [("a", ()), ("b", ())]


def test_a_concept_may_begin_with_a_hash_and_a_umr_link_may_have_a_comment():
    record = read_one(
        "# :: snt1\nWords: Sovy se hledají\n\n# sentence level graph:\n"
        "(s1h / hledat-001 # a remark (unclosed\n  :ARG1 (s1x / #Rcp))\n\n# alignment:\n# checked\ns1x: 2-2 #sure\n"
    )
    assert (spell(record), record.problems) == (["se=#Rcp"], ())
    assert [spell(back) for back in read(write([record] * 2, "jamr").replace("\n\n", "\n"))] == [["se=#Rcp"]] * 2


def test_such_a_concept_is_quoted_only_on_conversion_to_amr():
    record = read_one("# :: snt1\nWords: se\n\n# sentence level graph:\n(s1h / hledat-001 :ARG1 (s1x / #Rcp))\n")
    for to in ("jamr", "isi", "leamr-amr"):  # penman takes a bare # for the start of a comment
        assert '"#Rcp"' in [concept for _, _, concept in penman.decode(write([record], to)).instances()]
    bare = "# ::tok se\n(x / #Rcp)\n"
    assert (write(read(bare * 2)), "/ #Rcp)" in write([replace(record, origin=None)], "umr")) == (bare * 2, True)
