// Step through the three phases of Anchiêta and Pardo's aligner.

const PHASES = ["Tokens and lemmas", "Addresses", "Matching"];

const explanation = (title, ...paragraphs) =>
  element(
    "section",
    { class: "pane coach" },
    element("h2", {}, title),
    paragraphs.map((text) => element("p", {}, text)),
  );

function tokenPhase({ item, text, lemmas, language }) {
  const card = (token, at) =>
    element(
      "div",
      { class: `card ${lemmas[at] === token.text.toLowerCase() ? "" : "differs"}` },
      element("small", {}, at),
      element("span", {}, token.text),
      element("b", {}, lemmas[at]),
    );
  const key = element(
    "div",
    { class: "card key" },
    ["number", "token", "lemma"].map((name) => element("small", {}, name)),
  );
  return {
    panes: [
      explanation(
        "Cut the sentence into words",
        "The aligner of Anchiêta and Pardo (2020) works in three phases. The first looks only at the sentence.",
        "The sentence is cut into tokens, numbered from 0. Punctuation is split off. So are Portuguese clitics, as in " +
          "ouvi-la, but compounds such as segunda-feira stay whole.",
        "Each token then gets its lemma, or dictionary form, since that is how concepts are spelled. The coloured ones changed.",
        "Lemmas are guessed, and can be wrong.",
      ),
      element(
        "section",
        { class: "pane tokens", lang: language },
        element("p", {}, text),
        element("div", { class: "cards" }, key, item.tokens.map(card)),
      ),
    ],
    start() {},
  };
}

function addressPhase({ item, addresses }) {
  const drawing = element("div", { id: "graph" });
  const pieces = item.penman.map(([text, id]) => [text, addresses[id] && element("b", { class: "at" }, addresses[id])]);
  const text = explanation(
    "Give every node an address",
    "The second phase looks only at the graph. Links are written with addresses, since two nodes may have one name.",
    "The root is 0. Its children are 0.0, 0.1 and so on, in written order, and their children add one more number. " +
      "A repeated variable is the same node again, and has no address.",
  );
  text.append(element("pre", {}, pieces));
  return {
    panes: [text, element("section", { class: "pane graph-pane" }, drawing)],
    start() {
      const graph = new GraphView(drawing, Function.prototype);
      graph.show(item);
      graph.paint([]);
      markAddresses(graph, item, addresses);
    },
  };
}

function showPhase(root, data, phase) {
  root.phase = phase;
  const made = [tokenPhase, addressPhase, () => new Matching(data, root.threshold)][phase](data);
  made.slider?.addEventListener("input", () => (root.threshold = made.frame.threshold));
  const button = (at, label, attributes) => {
    const onclick = () => {
      showPhase(root, data, at);
      root.querySelector("[aria-current]").focus();
    };
    return element("button", { onclick, ...attributes }, label);
  };
  root.replaceChildren(
    element(
      "header",
      { class: "bar" },
      PHASES.map((name, at) =>
        button(at, `${at + 1}. ${name}`, { class: "step", "aria-current": at === phase && "step" }),
      ),
      PHASES[phase + 1] && button(phase + 1, "Next phase →", { class: "primary" }),
      element("span", { class: "spring" }),
      phase === 2 &&
        data.reference &&
        element(
          "span",
          { class: "legend" },
          legendSamples({ "c2 accepted": "✓ right", "c5 changed": "✗ wrong", "c7 doubtful": "? missing" }),
        ),
    ),
    element("main", { class: `phase-${phase + 1}` }, made.panes),
  );
  made.start();
}

// The phase and the threshold stay as they were when the sentence changes.
export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".watch");
  const content = JSON.stringify(data);
  if (root.content === content) return;
  if (root.isWmd !== data.isWmd) root.threshold = data.usualThreshold;
  Object.assign(root, { content, isWmd: data.isWmd });
  showPhase(root, data, root.phase ?? 0);
}
