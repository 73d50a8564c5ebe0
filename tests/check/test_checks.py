import pytest
from hypothesis import given
from hypothesis import strategies as st

from semalign_core.check import check_record, read_lexicon
from semalign_core.formats import Upload
from tests.lexicons import FRAMES, WORDNET
from tests.support import read_one

LEXICON = read_lexicon([Upload("a.xml", FRAMES.encode()), *(Upload(n, t.encode()) for n, t in WORDNET.items())])


def amr(graph):
    return read_one(f"# ::snt Otters swim\n{graph}")


def drs(sbn):
    return read_one(f"p00/d0001\nOtters swim\n{sbn}\n")


FAULTS = [
    ("(s / swim-01 :AGR1 (l / lake))", "s :AGR1 l", "unknown-role", ":ARG1"),
    ("(l / lake :loaction-of (s / swim-01))", "l :loaction-of s", "unknown-role", ":location-of"),
    ("(s / swim-01 :ARG0 (o / otter) :arg1 (l / lake))", "s :arg1 l", "unknown-role", ":ARG1"),
    ("(s / swim-01 :actor (o / otter))", "s :actor o", "unknown-role", None),
    ("(s / sink-00 :ARG9 (o / otter))", "s :ARG9 o", "unknown-role", None),
    ("(s / swim-77)", "s", "unknown-sense", "swim-01"),
    ("(s / wsim-01)", "s", "unknown-frame", "swim-01"),
    ("(s / swim :ARG0 (o / otter))", "s", "missing-sense", "swim-01"),
    ("(s / swim-01 :ARG0 (o / otter) :ARG2 (l / lake))", "s :ARG2 l", "unknown-argument", ":ARG1"),
    ("(o / otter :ARG0-of (s / swim-02))", "o :ARG0-of s", "unknown-argument", ":ARG1-of"),
    ("(o / otter :ARG0-of (s / swim-01 :ARG0 (p / pup)))", "s :ARG0 p", "repeated-role", None),
    ("(a / and :op1 (o / otter) :op1 (p / pup))", "a :op1 p", "repeated-role", ":op2"),
    ("(a / and :op1 (o / otter) :op3 (p / pup))", "a :op3 p", "numbering", ":op2"),
    ("(m / multi-sentence :snt2 (o / otter))", "m :snt2 o", "numbering", ":snt1"),
    ("(s / swim-01 :ARG0 o2)", "s :ARG0 o2 >", "undefined-variable", None),
    ("(s / swim-01 :mode imperativ)", "s :mode imperativ >", "attribute-value", "imperative"),
    ("(s / swim-01 :aspect activty)", "s :aspect activty >", "attribute-value", "activity"),
    ("(p / person :refer-person 1)", "p :refer-person 1 >", "attribute-value", "1st"),
    ("(o / otter :name (n / name))", "n", "name", None),
    ('(o / otter :name "Tarka")', 'o :name "Tarka" >', "name", None),
    ("(o / otter :name (t / tarka))", "t", "name", "name"),
    ("(o / otter :name (n / name :op1 Tarka))", "n :op1 Tarka >", "name", '"Tarka"'),
    ('(r / river :name (n / name :op1 "Rio Negro"))', 'n :op1 "Rio Negro" >', "name", None),
    ("(d / date-entity :month 13)", "d :month 13 >", "date", None),
    ("(d / date-entity :day 29 :month 2 :year 1900)", "d :day 29 >", "date", None),
    ('(d / date-entity :time "25:00")', 'd :time "25:00" >', "date", None),
    ("(s / swim-01 :year 1927)", "s :year 1927", "date", None),
    ("(o / otter :quant five)", "o :quant five >", "quantity", None),
    ("(t / temporal-quantity :quant 2)", "t", "quantity", None),
    ("(t / temporal-quantity :quant 2 :unit day)", "t :unit day >", "quantity", None),
    ("(o / ordinal-entity)", "o", "quantity", None),
]
DRS_FAULTS = [
    ("otter.n.07", "s0", "unknown-synset", "otter.n.01"),
    ("oter.n.01", "s0", "unknown-lemma", "otter.n.01"),
    ("otter.n.01 otter.n.02 swim.v.01 Agent -1 Agent -2", "s2 :Agent s0", "repeated-role", None),
    ("time.n.01 DayOfMonth 31 MonthOfYear 4", 's0 :DayOfMonth "31" >', "date", None),
]


@pytest.mark.parametrize(
    ("record", "element", "rule", "fix"),
    [(make(text), *rest) for make, cases in ((amr, FAULTS), (drs, DRS_FAULTS)) for text, *rest in cases],
    ids=[case[0] for case in FAULTS + DRS_FAULTS],
)
def test_a_fault_is_found_once_and_says_what_to_do(record, element, rule, fix):
    [found] = check_record(record, LEXICON)
    assert (found.element, found.rule, next(iter(found.fixes), None)) == (element, rule, fix)
    assert found.message.partition("; ")[2]


@pytest.mark.parametrize(
    "graph",
    [
        "(a / and :op2 (s / swim-01))",
        "(d / Dive-in-03 :ARG0 (o / otter :consist-of (f / fur) :prep-out-of (l / lake)))",
        "(s / swim.01 :arg0 (o / otter))",
        "(f / float-01 :ARG3 (o / otter))",
        "(h / have-degree-91 :ARG7 (w / wade-00))",
        '(o / otter :wiki - :quant 1.5e3 :name (n / name :op1 "No." :op2 5) :polarity (a / amr-unknown))',
        '(d / date-entity :day 29 :month 2 :time "24:00" :weekday (m / monday))',
        "(s / swim-01 :actor (o / otter :refer-number plural) :modal-strength (f / full-affirmative))",
        "(x1 / swim-01 :aspect (x2 / 了) :arg0 (x3 / 水獭 :cunit (x4 / 只)))",
    ],
)
def test_what_the_notations_allow_passes(graph):
    assert check_record(amr(graph), LEXICON) == []


def test_without_a_lexicon_senses_pass_but_impossible_roles_do_not():
    found = check_record(amr("(s / sentence-77 :ARG9 (j / judge) :AGR1 (s2 / spy))"))
    assert [one.element for one in found] == ["s :ARG9 j", "s :AGR1 s2"]
    assert check_record(drs("oter.n.01")) == []


_ROLES = st.from_regex(
    r":(ARG[01]|op[012]|name|day|month|year|quant|unit|value|mode|aspect|time|x)(-of)?", fullmatch=True
)
_CONCEPTS = st.sampled_from(["name", "date-entity", "mass-quantity", "ordinal-entity", "swim-01", "-01", "and", '""'])
_LEAVES = st.sampled_from(["v0", "v9", '""', '" "', "-", "-0", "31", "9" * 900, "٣", '"a b"', "1st"])


@given(st.lists(st.tuples(_CONCEPTS, st.lists(st.tuples(_ROLES, _LEAVES), max_size=4), _ROLES), min_size=1, max_size=4))
def test_findings_of_any_graph_name_its_elements(levels):
    text = "v0"
    for number, (concept, leaves, role) in reversed(list(enumerate(levels))):
        text = f"(v{number} / {concept} {' '.join(map(' '.join, leaves))} {role} {text})"
    record = amr(text)
    assert {one.element for one in check_record(record, LEXICON)} <= record.graph.extents.keys()
