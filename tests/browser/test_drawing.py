import json
import random

from playwright.sync_api import expect

from semalign_core.align.conventions import load_convention
from semalign_core.formats.penman import read_graph
from semalign_core.formats.sbn.drg import to_graph
from semalign_core.formats.sbn.drs import read_drs
from semalign_core.project.imports import Imports
from semalign_ui.workbench.scene import scene
from semalign_ui.workbench.sources import read_program
from tests.support import aligner_for, read

LABELS = ["otter", "have-org-role-91", "南京长江大桥", "كَتَبَ-01", "שלום", "<b>&lt;", "w" * 60]
FAULTS = """async ([{ entry, modules }, scenes]) => {
  const urls = {};
  for (const [path, source] of Object.entries(modules)) {
    const linked = source.replace(/"semalign:(.+?)"/g, (_, imported) => `"${urls[imported]}"`);
    urls[path] = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
  }
  const { drawScene } = await import(urls[entry]);
  const faults = [];
  for (const [number, scene] of JSON.parse(scenes).entries()) {
    for (const [view, folds] of [["drawing", "attributes"], ["outline", "attributes"], ["paper", "nothing"]]) {
      const wording = { view, folds, opened: new Set(), extraRoom: new Map(), labels: {}, notes: {}, font: "serif" };
      const { svg, shapes, width, height, scale } = drawScene(scene, wording, { width: 800, height: 480 });
      const fault = (what) => faults.push(`${number} ${view}: ${what}`);
      svg.setAttribute("style", `width: ${width}px; font-family: serif; text-anchor: middle`);
      document.body.replaceChildren(svg);
      const drawn = [...shapes].filter(([, { box }]) => box);
      if (!(scale >= 1)) fault("too small");
      for (const { id, isFolded, refers } of scene) if (!isFolded && !refers && !shapes.has(id)) fault(`no ${id}`);
      for (const [at, [id, { box: a, shape }]] of drawn.entries()) {
        if (!(a.x >= -6 && a.y >= -6 && a.x + a.width <= width && a.y + a.height <= height)) fault(`${id} is outside`);
        for (const text of [...shape.querySelectorAll("text")].filter((text) => text.textContent)) {
          const { x, width } = text.getBBox();
          if (x < a.x - 1 || x + width > a.x + a.width + 1) fault(`${text.textContent} is wider than ${id}`);
        }
        for (const [other, { box: b }] of drawn.slice(0, at)) {
          const overlap = a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
          if (overlap) fault(`${id} covers ${other}`);
        }
      }
    }
  }
  return faults;
}"""
OFF_CENTRE = """(node) => {
  const [pane, box] = [node.closest("#graph"), node].map((part) => part.getBoundingClientRect());
  return Math.abs(box.top + box.bottom - pane.top - pane.bottom) / 2;
}"""


def random_amr(chance, size):
    children = {node: [] for node in range(size)}
    for node in range(1, size):
        children[chance.randrange(max(0, node - 6), node)].append(node)

    def written(node):
        leaves = [":aspect state", ":polarity -", f":ARG2 v{chance.randrange(size)}", ':op1 "Ana"']
        branches = [f":ARG{child % 2}-of {written(child)}" for child in children[node]]
        return f"(v{node} / {chance.choice([*LABELS, 'name'])} {' '.join(branches + chance.sample(leaves, node % 3))})"

    return read_graph(written(0))


def random_drs(chance, size):
    lines = [f'otter.n.01 Agent {chance.randrange(size) - line:+} Name "Ana"' for line in range(size)]
    return to_graph(read_drs(" ".join(line + chance.choice(["", "", "", " NEGATION <1"]) for line in lines)))


def test_nothing_is_left_out_cut_off_or_covered(browser):
    chance, umr = random.Random(1), load_convention("umr")
    graphs = [make(chance, size) for size in (1, 2, 4, 7, 12, 20, 30, 60) for make in (random_amr, random_drs)]
    code = read_program("workbench/js/graph_drawing.js", "drawing.html", ()).code
    with browser.new_page() as page:
        assert page.evaluate(FAULTS, [code, json.dumps([scene(graph, umr) for graph in graphs])]) == []


def test_folded_links_stay_editable_and_the_selection_comes_into_view(store, bench):
    things = "".join(f" :op{n} (t{n} / thing{n})" for n in range(2, 90))
    city = '(c / city :wiki "NY" :name (n / name :op1 "New" :op2 "York"~e.1))'
    Imports(store).add("long", read(f"# ::tok New York\n(a / and{things} :op1 {city})"), aligner_for("en"))
    bench.open("long").press("Escape", "Shift+O")
    constants = bench.part("#graph .constant > text")
    expect(constants).to_have_text(['"New"', '"York"'])
    bench.press("Shift+F")
    expect(constants).to_have_text(['"NY"', '"New"', '"York"'])
    bench.press("Shift+F")

    bench.node("a").scroll_into_view_if_needed()
    expect(constants.last).not_to_be_in_viewport()
    bench.token(1).click()
    expect(constants.last).to_be_in_viewport()

    bench.press("Escape")
    constants.last.click()
    bench.press("Delete")
    expect(bench.part('#graph [data-element="n"] .string-text')).to_have_text('"New York"')
    expect(constants).to_have_count(0)

    bench.press("Escape")
    bench.node("t40").click()
    bench.press("+", "+")
    assert bench.node("t40").evaluate(OFF_CENTRE) < 10
    bench.press("0")
    expect(bench.node("a")).to_be_in_viewport()
    expect(bench.node("n")).to_be_in_viewport()
