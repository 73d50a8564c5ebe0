// The third phase: the heat map, the threshold, and the links and scores that it gives.

const FURTHEST = 2;
const CURVE = { width: 200, height: 56 };

class Matching {
  constructor(data, threshold) {
    this.data = data;
    const { frames, item } = data;
    const range = { type: "range", min: 0, max: frames.length - 1, id: "threshold" };
    this.slider = element("input", range);
    this.slider.value = frames.findIndex((frame) => frame.threshold === threshold);
    this.slider.addEventListener("input", () => this.paint());
    this.parts = Object.fromEntries(
      ["value", "figures", "curve", "map", "line"].map((id) => [id, element("div", { id })]),
    );
    const [sentence, graph] = [element("p", { id: "sentence", lang: data.language }), element("div", { id: "graph" })];
    const { value, figures, curve, map, line } = this.parts;
    const dial = [element("label", { for: "threshold" }, value, this.slider), data.reference && [figures, curve]];
    this.panes = [
      element(
        "section",
        { class: "pane scores-pane" },
        element("p", { class: "lead" }, data.isWmd ? WMD_MATCHING : DEFAULT_MATCHING),
        map,
        element("div", { class: "dial" }, ...dial),
        element("p", { class: "source" }, data.reference ? `Whole links, against ${data.source}.` : UNMARKED),
      ),
      element("section", { class: "pane graph-pane" }, sentence, graph, line),
    ];
    this.sentence = new SentenceView(sentence, Function.prototype, Function.prototype);
    this.graph = new GraphView(graph, Function.prototype);
    this.item = item;
  }

  get frame() {
    return this.data.frames[this.slider.value];
  }

  // The drawing can only be measured once it is on the page.
  start() {
    this.graph.show(this.item);
    this.paint();
  }

  paint() {
    const { frame, item, parts, data } = this;
    const wanted = data.reference?.map(linkKey);
    const links = decorate(frame.links, frame.links, false).map((link, index) => {
      if (!wanted) return { ...link, verdict: "linked", look: "c0 proposed", badge: String(index + 1) };
      const isRight = wanted.includes(linkKey(link));
      return {
        ...link,
        verdict: isRight ? "right" : "wrong",
        look: isRight ? "c2 accepted" : "c5 changed",
        badge: index + 1 + (isRight ? "✓" : "✗"),
      };
    });
    const isLinked = (id) => links.some((link) => link.elements.includes(id));
    const missing = (data.reference ?? [])
      .filter((link) => !link.elements.some(isLinked))
      .map((link) => ({ ...link, look: "c7 doubtful", badge: "?" }));
    this.sentence.paint(item, links);
    this.graph.paint([...links, ...missing]);
    this.slider.setAttribute("aria-valuetext", frame.threshold.toFixed(2));
    parts.value.replaceChildren("Threshold ", element("b", {}, frame.threshold.toFixed(2)));
    if (wanted) {
      parts.figures.replaceChildren(...figureParts(frame));
      parts.curve.replaceChildren(...this.curve());
    }
    parts.map.replaceChildren(this.heatMap(links));
    parts.line.replaceChildren(notationLine("jamr", item, links, data.addresses));
  }

  heatMap(links) {
    const { item, frame, data } = this;
    const heading = item.tokens.map(({ text }, at) =>
      element("th", { scope: "col", title: `${text} (${data.lemmas[at]})` }, element("span", {}, text)),
    );
    const row = ({ nodes, distances }) => {
      const name = namesOf(item, nodes);
      const address = element("small", {}, `${data.addresses[nodes[0]]} `);
      const link = links.find((one) => overlaps(one.elements, nodes));
      const cell = (distance, at) => {
        const isLink = link?.tokens.includes(at);
        const isNear = distance === 0 || (distance !== null && distance < frame.threshold); // WMD always links equal words
        const looks = [isLink && link.verdict, isNear && "near"];
        const isJoined = isLink && !isNear;
        const said = isJoined ? "linked by a rule" : (distance?.toFixed(2) ?? "not weighed");
        return element(
          "td",
          {
            class: looks.filter(Boolean).join(" "),
            style: `--heat: ${distance === null ? 0 : 8 + 62 * (1 - distance / FURTHEST) ** 1.5}%`,
            title: `${name} and ${item.tokens[at].text}: ${said}`,
          },
          isJoined ? "+" : distance?.toFixed(2),
        );
      };
      return element("tr", {}, element("th", { scope: "row", title: name }, address, name), distances.map(cell));
    };
    const isWide = item.tokens.length > 12 || item.tokens.map(({ text }) => text).join("").length > 64;
    return element("table", { class: isWide && "wide" }, element("tr", {}, element("th"), heading), data.rows.map(row));
  }

  curve() {
    const { width, height } = CURVE;
    const x = ({ threshold }) => (width * threshold) / FURTHEST;
    const y = ({ f1 }) => height * (1 - f1);
    const path = this.data.frames.map((frame, at) => `${at ? "L" : "M"}${x(frame)} ${y(frame)}`).join("");
    const drawing = element(
      "svg",
      { viewBox: `-5 -5 ${width + 10} ${height + 10}`, role: "img", "aria-label": "F1 at each threshold" },
      element("path", { class: "axes", d: `M0 0V${height}H${width}` }),
      element("path", { class: "f1", d: path }),
      element("rect", { x: x(this.frame) - 4, y: y(this.frame) - 4, width: 8, height: 8, rx: 4 }),
    );
    return [drawing, element("small", {}, "F1 as the threshold goes from 0 to 2")];
  }
}

function figureParts({ precision, recall, f1, matched, pred, gold }) {
  const figure = (name, share, counts) =>
    element(
      "div",
      { "data-figure": name },
      element("small", {}, name),
      element("b", {}, `${Math.round(100 * share)}%`),
      element("small", {}, counts),
    );
  return [
    figure("Precision", precision, `${matched} of ${pred} made`),
    figure("Recall", recall, `${matched} of ${gold} wanted`),
    figure("F1", f1, "both in one"),
  ];
}

const UNMARKED = "Nothing is marked right or wrong. For marks and scores, give the right links under Your own.";
const THRESHOLD_ADVICE = "Move the threshold: too low loses right links, and too high lets wrong ones in.";
const WMD_MATCHING =
  "Each number is the Word Mover's Distance between a concept and a lemma. The nearest pairs are linked first, if they " +
  `are below the threshold; the paper's is 1.5. An empty cell has no vector, or is left to a word list; a + is a link made by rule. ${THRESHOLD_ADVICE}`;
const DEFAULT_MATCHING =
  "Each number is a concept's distance from a word, by the default aligner's score; its own threshold is 1. A word goes " +
  `to one link only. Empty cells are never weighed, and a + marks a node that joins its neighbour's link. ${THRESHOLD_ADVICE}`;
