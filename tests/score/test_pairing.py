import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semalign as api
from semalign import SemAlignError
from semalign_core.score.tasks import Task
from tests.support import SHARED, needs_data

SENTENCES = {
    "Owls hoot.": "(h / hoot-01 :ARG0 (o / owl))",
    "Rui won't come (yet).": '(c / come-01 :polarity - :ARG1 (p / person :name (n / name :op1 "Rui")))',
    "Neva no sertão.": "(n / nevar-01 :location (s / sertão))",
}
RETOKENISED = ["owls hoot .", "Rui will not come -LRB- yet -RRB- .", "Neva em o sertao ."]
UMR = """# :: snt1
Words: Owls hoot

# sentence level graph:
(s1h / hoot-01 :ARG0 (s1o / owl))

# alignment:
s1h: 2-2

# document level annotation:
(s1s0 / sentence :temporal ((document-creation-time :overlap s1h)))
"""


def records(ids=("", "", ""), sentences=SENTENCES, key="snt"):
    return [
        f"# ::id {label}\n" * bool(label) + f"# ::{key} {sentence}\n{graph}"
        for label, sentence, graph in zip(ids, sentences, SENTENCES.values(), strict=True)
    ]


def smatch(gold, pred, **options):
    return api.score_amr(gold, pred, "smatch", **options).totals["smatch"].f1


@given(st.permutations(range(3)), st.sampled_from([SENTENCES, RETOKENISED]), st.sampled_from(["snt", "tok"]))
def test_sentences_pair_graphs_in_any_order_and_tokenisation(order, sentences, key):
    pred = records(sentences=sentences, key=key)
    assert smatch(records("abc"), [pred[at] for at in order]) == 1


def test_sentences_overrule_ids_that_only_count():
    assert smatch(records("123"), records("321")[::-1]) == 1


def test_a_failed_parse_without_a_sentence_takes_the_place_that_is_left():
    scores = api.score_amr(records(), [records()[2], "no parse", records()[0]], "well_formed")
    assert [counts.matched for counts in scores.counts["well_formed"]] == [1, 0, 1]


def test_a_wrapped_sentence_spoils_its_own_record_only():
    pred = [records()[0].replace("Owls ", "Owls\n"), *records()[1:]]
    assert api.score_amr(records(), pred, "well_formed").totals["well_formed"].matched == 2


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Owls hoot.", "Owls do not hoot."),
        ("Owls hoot.", "Owls shoot."),
        ("Owls hoot.", "Owls."),
        ("I see 3 owls.", "I see 4 owls."),
        ("I see 3.", "I see 3 4."),
        ("Go.", "I am."),
        ("我喜欢狗。", "我 喜欢 小 猫 。"),
        ("वह खाता है", "वह खाती है"),
    ],
)
@pytest.mark.parametrize("ids", ["abc", ("", "", "")])
def test_other_sentences_are_refused_at_their_place(ours, theirs, ids):
    gold, pred = (records(ids, ["First.", sentence, "Last."]) for sentence in (ours, theirs))
    with pytest.raises(SemAlignError, match=f"at record 2: the gold has “{ours}” at line .*“{theirs}”"):
        smatch(gold, pred)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ('"Tom & Jo" can\'t.', "&quot; tom &amp; jo &quot; ca n&apos;t ."),
        ("A well-known owl.", "A well @-@ kno@@ wn owl ."),
        ("Ele foi pela rua do porto.", "Ele foi por a rua de o porto ."),
        ("Ele foi à casa às duas.", "Ele foi a a casa a as duas ."),
        ("Vou fazê-lo.", "Vou fazer o ."),
        ("Vado al mare nella casa.", "Vado a il mare in la casa ."),
        ("我喜欢狗。", "我 喜欢 狗 。"),
        ("Tom met 汤姆 there.", "Tom met <unk> there ."),
    ],
)
def test_a_parsers_own_tokens_are_no_disagreement(ours, theirs):
    assert smatch(*(records(sentences=["First.", sentence, "Last."]) for sentence in (ours, theirs))) == 1


def test_translations_are_paired_when_that_is_asked_for():
    translated = records("abc", ["Corujas piam.", "Rui não vem.", "It snows."])[::-1]
    assert smatch(records("abc"), translated, pair_by="id") == 1 > smatch(records("abc"), translated, pair_by="order")
    with pytest.raises(SemAlignError, match="need the same ids"):
        smatch(records(), translated, pair_by="id")


def test_other_records_of_one_corpus_are_refused_by_their_ids():
    def graphs(*ids):
        return [f"# ::id {label}\n{graph}" for label, graph in zip(ids, SENTENCES.values(), strict=True)]

    gold = graphs("owl.12", "owl.40", "owl.41")
    with pytest.raises(SemAlignError, match=r"Record 1 has id owl\.7 here and owl\.12 in the gold"):
        smatch(gold, graphs("owl.7", "owl.19", "owl.20"))
    assert smatch(gold, graphs("s1", "s2", "s3")) == 1


def test_a_lost_line_and_an_added_one_do_not_cancel_out():
    gold = [f"owl{n}.n.01 hoot.v.01 Agent -1 wood{n}.n.01" for n in range(30)]
    with pytest.raises(SemAlignError, match="part at record 6, where a line seems to be missing"):
        api.score_drs(gold, [*gold[:5], *gold[6:20], "noise.n.01", *gold[20:]], "smatch2")


def owls(numbers):
    return [f"(h / hoot{n}-01 :ARG0 (o / owl{random.Random(n).randrange(7)}) :time (d / day{n}))" for n in numbers]


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ([*range(10), *range(13, 33)], "part at record 11, where a line seems to be missing"),
        ([*range(27), *range(28, 31)], "part at record 28, where a line seems to be missing"),
        (range(5, 35), "part at record 1, where a line seems to be missing"),
        (range(29, -1, -1), "for other sentences, or in another order"),
        (range(100, 130), "for other sentences, or in another order"),
    ],
)
def test_predictions_for_other_places_are_refused_by_their_concepts(numbers, message):
    with pytest.raises(SemAlignError, match=message):
        smatch(owls(range(30)), owls(numbers))
    assert smatch(owls(range(30)), owls(numbers), pair_by="order") < 1


def test_ids_that_only_count_do_not_vouch_for_the_order():
    def numbered(graphs):
        return [f"# ::id {number}\n{graph}" for number, graph in enumerate(graphs)]

    gold = numbered(owls(range(30)))
    assert smatch(gold, gold) == 1
    with pytest.raises(SemAlignError, match="part at record 11,"):
        smatch(gold, numbered(owls([*range(10), *range(11, 31)])))


def test_a_baseline_that_always_gives_one_graph_is_scored():
    assert 0 < smatch(owls(range(30)), owls([3] * 30)) < 1


def test_a_poor_parser_is_not_taken_for_a_shifted_one():
    rng = random.Random(0)
    gold, pred = ([" ".join(f"{c}.n.01" for c in rng.choices("abcde", k=3)) for _ in range(2000)] for _ in "12")
    assert 0 < api.score_drs(gold, pred, "node_concepts").totals["node_concepts"].f1 < 1


def test_the_command_refuses_tables_of_other_sentences(semalign, tmp_path):
    for name, text in (("dev", "Owls hoot."), ("test", "Geese honk.")):
        (tmp_path / f"{name}.tsv").write_text(f"en\tsbn_en\tsbn_zh\n{text}\tbird.n.01\tbird.n.01\n")
    command = "score drs --gold dev.tsv --pred test.tsv --metric smatch2"
    assert "--lang" in semalign(command).stderr
    refused = semalign(f"{command} --lang en")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert all(part in refused.stderr for part in ("test.tsv", "Owls hoot.", "Geese honk.", "line 2", "--pair-by"))
    assert "pairing:order|checked:no" in semalign(f"{command} --lang en --pair-by order").stdout


@pytest.mark.parametrize(
    ("task", "gold", "pred", "message"),
    [
        ("amr", "(o / owl)", "(o / owl", "pred.txt: No predicted graph can be read"),
        ("drs", "owl.n.01", "owl.n.01 Oops", "pred.txt: No predicted graph can be read"),
        ("drs", "owl.n.01\nowl.n.02", "\n", "pred.txt: It has no graphs"),
        ("drs", "\n", "owl.n.01\nowl.n.02", "The gold has no graphs"),
        ("alignments", "# ::tok Owl\n(o / owl~e.0)", "# ::tok Owl\n(o / owl", "No predicted record can be read"),
    ],
)
def test_a_file_with_nothing_to_read_is_an_error(semalign, tmp_path, task, gold, pred, message):
    (tmp_path / "gold.txt").write_text(gold)
    (tmp_path / "pred.txt").write_text(pred)
    refused = semalign(f"score {task} --gold gold.txt --pred pred.txt")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert message in refused.stderr


def test_strings_that_are_all_ill_formed_score_nothing():
    assert smatch(["(o / owl)"], ["(o / owl"]) == 0


def test_document_level_relations_are_said_to_be_unscored(semalign, tmp_path):
    (tmp_path / "gold.umr").write_text(UMR)
    (tmp_path / "pred.umr").write_text(UMR.replace(":overlap", ":after"))
    text, data = (semalign(f"score amr --gold gold.umr --pred pred.umr --metric smatch {o}") for o in ("", "--json"))
    assert "document-level:not-scored" in text.stdout
    assert json.loads(data.stdout)["notes"] == [text.stderr.strip()]
    assert text.stderr.startswith("Not scored: the document-level relations")
    without = api.loads(UMR.partition(" :temporal")[0] + ")")
    assert api.score_amr(without, without, "smatch").notes == []


def test_compare_judges_by_no_proposal_and_writes_what_the_ending_names(semalign, tmp_path):
    record = "# ::tok Owls hoot\n# ::alignments {}\n(h / hoot-01 :ARG0 (o / owl))\n\n"
    proposal = record.format("0-1|0.0 1-2|0 ::annotator semalign")
    (tmp_path / "own.amr").write_text(proposal)
    (tmp_path / "mixed.amr").write_text(record.format("0-2|0 ::gold") + proposal)
    assert "no alignments but SemAlign's own proposals" in semalign("compare own.amr --lang en").stderr
    semalign("compare mixed.amr --lang en -o table.tsv")
    assert "SemAlign\tspan\t0.0\t0.0\t0.0\t0\t2\t1\tcompare|pairs:1|" in (tmp_path / "table.tsv").read_text()


@needs_data
@pytest.mark.parametrize("lost", [0, 700, 1190])
def test_a_line_lost_from_real_output_is_found(lost):
    folder = SHARED / "data" / "drs"
    gold = list(Task.DRS.cut((folder / "pmb5" / "en.test.sbn").read_text("utf-8")))
    lines = (folder / "outputs" / "pmb5.en.test.google-mt5-base.sbn").read_text("utf-8").splitlines()
    pred = list(Task.DRS.cut("\n".join([*lines[:lost], *lines[lost + 1 :]]) + "\n\n"))
    with pytest.raises(SemAlignError, match=f"part at record {lost + 1:,},"):
        Task.DRS.report(gold, {"": pred}, ["well_formed"])


def test_two_columns_of_one_data_set_are_scored_against_each_other(tmp_path):
    table = tmp_path / "both.csv"
    table.write_text("sentence,amr,parsed\nOtters,(o / otter),(o / otter)\nOwls,(o / owl),(o / oak)\n")
    assert api.score_amr(table, table, gold_column="amr", pred_column="parsed").totals["smatch"] == (3, 4, 4)
