"""What the field's readers need of our output: amr-utils, umrtools' validator, CAMR and penman."""

import json
import re

import penman
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.strategies import records
from tests.support import read, read_one, spell, write

UNTOKENISED = """# ::snt Lena, an otter, can't fly.
(p / possible-01 :polarity -
   :ARG1 (f / fly-01 :ARG0 otter12) :mod (otter12 / otter :wiki - :name (n / name :op1 "Lena")))
"""


@pytest.mark.parametrize("to", ["jamr", "isi", "ibm", "leamr-amr"])
@given(found=st.lists(records(), min_size=1, max_size=2))
def test_penman_reads_every_graph(to, found):
    assert [graph.triples for graph in penman.loads(write(found, to))] == [
        penman.decode(record.graph.text).triples for record in found
    ]


@given(records())
def test_every_leamr_entry_has_nodes_and_edges(record):
    for entry in json.loads(write([record], "leamr"))["s1"]:
        assert entry.keys() >= {"type", "tokens", "nodes", "edges"}


def test_leamr_comes_with_the_graphs_that_its_links_count(semalign, tmp_path):
    (tmp_path / "in.amr").write_text(UNTOKENISED, "utf-8")
    assert "links.leamr.amr" in semalign("align in.amr --lang en -o links.json").stderr
    [graph] = penman.load(tmp_path / "links.leamr.amr", encoding="utf-8")
    entries = json.loads((tmp_path / "links.json").read_text("utf-8"))[graph.metadata["id"]]
    words = graph.metadata["tok"].split()
    assert graph.metadata.keys() == {"id", "snt", "tok"}
    assert [[words[token] for token in e["tokens"]] for e in entries if e["nodes"] == ["1.2"]] == [["fly"]]
    assert max(map(len, graph.variables())) <= 5  # amr-utils takes a longer one for a constant
    back = read_one(semalign("convert links.leamr.amr --leamr links.json").stdout)
    assert "fly=fly-01" in spell(back)


def test_amr_utils_does_not_join_the_parts_of_a_tag():
    text = write(read('# ::tok See <a href="x"> it </a>\n# ::alignments 3-4|0\n(i / it)'), "leamr-amr")
    assert '# ::tok See @<a href="x"> it </a>\n' in text


@given(st.lists(records(), min_size=2, max_size=3))
def test_amr_as_umr_has_variables_that_the_validator_takes(found):
    seen = set()
    for number, sentence in enumerate(write(found, "umr").removesuffix("\n\n\n").split("\n\n\n"), 1):
        _, graph, alignment, _ = (block.split("\n")[1:] for block in sentence.split("\n\n"))
        defined = []
        for line in graph:
            assert re.match(r"\s*[(:]", line)
            defined += re.findall(r"^\s*(?::\S+ )?\((\S+) /", line)
            assert set(re.findall(r"^\s*:\S+ (s\d\w+)", line)) <= set(defined)
        assert all(re.fullmatch(rf"s{number}[a-z]+[0-9]*", variable) for variable in defined)
        assert sorted(line.partition(":")[0] for line in alignment) == sorted(defined)
        assert not seen & set(defined)
        seen.update(defined)


def test_a_variable_defined_twice_gets_two_names_in_umr():
    text = write(read("# ::tok owl and owl\n# ::alignments 2-3|0.1\n(a / and :op1 (s0 / owl) :op2 (s0 / owl))"), "umr")
    assert "s1a: 0-0\ns1o: 0-0\ns1o2: 3-3\n" in text


@pytest.mark.parametrize(
    "bad", ["# :: snt1\nWords: Go\n\n# sentence level graph:\n(s1g / go))", "# ::snt Go\n(g / go))"]
)
def test_two_blank_lines_end_a_bad_umr_sentence(bad):
    found = read(write(read(bad), "jsonl"))
    assert f"))\n\n\n{'#' * 80}\n" in write(found + read(UNTOKENISED), "umr")


@pytest.mark.parametrize(("person", "items"), [(2, "2-3|0+0.2+0.2.0"), (1, "1-2|0 2-3|0.2+0.2.0")])
def test_camr_finds_no_negation_in_a_name(person, items):
    graph = f'(p / person~e.{person} :wiki -~e.2 :polarity -~e.0 :name (n / name~e.2 :op1 "Lena"~e.2))'
    record = read_one(f"# ::tok not Ms Lena\n{graph}")
    text = write([record], "jamr")
    assert f"# ::alignments 0-1|0.1 {items}\n" in text
    assert read_one(text).layers == record.layers
