"""The code that is sent to the browser, and its types against the server's."""

import re

import msgspec
import pytest

from semalign_core.model.alignment import Kind
from semalign_core.model.decision import Action, Status
from semalign_core.project.queue import Order
from semalign_ui.workbench import protocol
from semalign_ui.workbench.sources import read_program, read_source

TYPES = re.sub(r"/\*.*?\*/|//[^\n]*", "", read_source("workbench/js/protocol.d.ts"), flags=re.DOTALL)
BENCHES = [f"workbench/js/{name}_bench.js" for name in ("edit", "dispute", "name")]


def interface(name):
    bases, body = re.search(rf"interface {name}(?: extends (\w+))? {{(.*?)\n}}", TYPES, re.DOTALL).groups()
    return set(re.findall(r"^  (\w+)\??:", body, re.MULTILINE)) | (interface(bases) if bases else set())


def assert_fits(sent, struct):
    """The server reads every field that is sent, and is sent every field that it needs."""
    fields = msgspec.structs.fields(struct)
    assert {field.encode_name for field in fields if field.required} <= sent <= {field.encode_name for field in fields}


@pytest.mark.parametrize("entry", [*BENCHES, "learn/js/exercise_bench.js", "learn/js/watch.js"])
def test_a_module_is_sent_after_all_that_it_imports(entry):
    modules = read_program(entry, "workbench/workbench.html", ()).code["modules"]
    paths = list(modules)
    assert paths[-1] == entry
    for index, source in enumerate(modules.values()):
        imported = re.findall(r"""^(?:import|export|})\s[^;(]*?\bfrom ["'](.+)["']""", source, re.MULTILINE)
        assert set(imported) <= {f"semalign:{path}" for path in paths[:index]}


@pytest.mark.parametrize(
    ("name", "values"), [("LinkKind", Kind), ("Status", Status), ("Action", Action), ("Order", Order)]
)
def test_both_sides_know_the_same_values(name, values):
    assert set(re.findall(r'"(.+?)"', re.search(rf"type {name} =(.*?);", TYPES, re.DOTALL)[1])) == set(values)


def test_both_sides_know_the_same_fields():
    assert_fits(interface("Link"), protocol.Link)
    assert_fits(interface("Request") - {"attempt"}, protocol.Request)
    assert_fits(interface("Decision") - {"reopening", "faults", "replies"}, protocol.Decided)
    assert_fits(interface("GraphEdit"), protocol.Edited)
    for step in protocol.Step.__args__:
        [fields] = re.findall(rf'{{ op: [^;]*"{step.__struct_config__.tag}"[^;]*;(.*?)}}', TYPES)
        assert_fits(set(re.findall(r"(\w+):", fields)), step)
    assert interface("Result") == set(protocol.Result.__annotations__)
    assert interface("Reply") - {"id"} == set(protocol.Reply.__annotations__)


def test_both_sides_know_the_same_questions_and_batches():
    questions = dict(re.findall(r"^  (\w+): \[\s*{([^}]*)}", TYPES, re.MULTILINE))
    assert questions.keys() >= interface("Questions")
    for kind in interface("Questions"):
        assert_fits(set(re.findall(r"(\w+):", questions[kind])), getattr(protocol, kind.title()))
    for batch in protocol.BatchMessage.__args__:
        [fields] = re.findall(rf'{{ batch: [^;]*"{batch.__struct_config__.tag}"[^;]*;(.*?)}}', TYPES)
        assert_fits({"uid", *re.findall(r"(\w+):", fields)}, batch)
