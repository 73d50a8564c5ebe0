from hypothesis import given

from semalign_core.align.conventions import load_convention
from semalign_core.formats.penman import read_graph
from semalign_core.formats.sbn.drg import to_graph
from semalign_core.formats.sbn.drs import read_drs
from semalign_core.model import UNLINKED
from semalign_ui.workbench.scene import folded, scene
from tests.strategies import drs_texts

CITY = '(c / city :wiki "Porto" :quant 2 :name (n / name :op1 "Oporto"))'


def test_the_convention_decides_what_is_folded():
    graph = read_graph(CITY)

    def hosts(convention):
        return {graph.node[node].label: host for node, host in folded(graph, load_convention(convention)).items()}

    assert hosts("isi") == {'"Porto"': "c"}
    assert hosts("jamr") == {'"Porto"': "c", '"Oporto"': "n"}
    assert hosts("umr") == {'"Porto"': "c", '"Oporto"': "n", "2": "c"}


@given(drs_texts())
def test_a_drs_keeps_every_role_and_each_concept_stands_in_its_own_box(text):
    graph = to_graph(read_drs(text))
    parts = {}
    for part in scene(graph):
        assert part["id"] not in parts and (not parts or part["parent"] in parts)
        parts[part["id"]] = part

    drawn = {part["edge"]: (part["parent"], part.get("refers", id)) for id, part in parts.items() if part.get("role")}
    assert drawn == {e.id: (e.source, graph.resolve(e.target).id) for e in graph.edges if e.role != UNLINKED}
    for edge in (edge for edge in graph.edges if edge.role == ":member"):
        around = parts[graph.resolve(edge.target).id]
        while around["kind"] != "box":
            around = parts[around["parent"]]
        assert around["id"] == edge.source
