// Step through the three phases of Anchiêta and Pardo's aligner.

/** @import { Component } from "../../streamlit.js" */
/** @import { Attributes } from "../../workbench/js/dom.js" */
/** @import { Watched } from "../../workbench/js/protocol.js" */
import { element, find } from "../../workbench/js/dom.js";
import { GraphView, legendSamples } from "../../workbench/js/graph.js";
import { Matching } from "./matching.js";
import { VERDICT_LEGEND } from "./verdicts.js";

/** @typedef {{ phase: number, threshold: number, isWmd: boolean, content: string }} Choice */

const PHASES = ["Tokens and lemmas", "Addresses", "Matching"];
/** @type {WeakMap<Element, Choice>} */
const choices = new WeakMap();

/** @param {string} title @param {string[]} paragraphs */
const explanation = (title, ...paragraphs) =>
  element(
    "section",
    { class: "pane coach" },
    element("h2", {}, title),
    paragraphs.map((text) => element("p", {}, text)),
  );

/** @param {Watched} data */
function tokenPhase({ item, text, lemmas, language }) {
  /** @param {{ text: string }} token @param {number} at */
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
        "The sentence is cut into tokens, numbered from 0. Punctuation is split off. So are Portuguese clitics, as " +
          "in ouvi-la, but compounds such as segunda-feira stay whole.",
        "Each token then gets its lemma, or dictionary form, since that is how concepts are spelled. The coloured " +
          "ones changed.",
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

/** @param {Watched} data */
function addressPhase({ item, addresses }) {
  const graph = new GraphView(element("div", { id: "graph" })).forLessons();
  const pieces = item.penman.map(([text, id]) => [
    text,
    id && addresses[id] && element("b", { class: "at" }, addresses[id]),
  ]);
  const text = explanation(
    "Give every node an address",
    "The second phase looks only at the graph. Links are written with addresses, since two nodes may have one name.",
    "The root is 0. Its children are 0.0, 0.1 and so on, in written order, and their children add one more number. " +
      "A repeated variable is the same node again, and has no address.",
  );
  text.append(element("pre", {}, pieces));
  return {
    panes: [text, element("section", { class: "pane graph-pane" }, graph.tools(), graph.pane)],
    start() {
      graph.show(item);
      graph.annotate(addresses);
      graph.paint([]);
    },
  };
}

/** @param {HTMLElement} root @param {Watched} data @param {Choice} choice */
function showPhase(root, data, choice) {
  const { phase } = choice;
  const made = [tokenPhase, addressPhase, () => new Matching(data, choice)][phase](data);
  /** @param {number} at @param {string} label @param {Attributes} attributes */
  const button = (at, label, attributes) => {
    const onclick = () => {
      choice.phase = at;
      showPhase(root, data, choice);
      find(root, "[aria-current]").focus();
    };
    return element("button", { onclick, ...attributes }, label);
  };
  const header = element(
    "header",
    { class: "bar" },
    PHASES.map((name, at) =>
      button(at, `${at + 1}. ${name}`, { class: "step", "aria-current": at === phase && "step" }),
    ),
    PHASES[phase + 1] && button(phase + 1, "Next phase →", { class: "primary" }),
    element("span", { class: "spring" }),
    phase === 2 && data.reference && element("span", { class: "legend" }, legendSamples(VERDICT_LEGEND)),
  );
  root.replaceChildren(header, element("main", { class: `phase-${phase + 1}` }, made.panes));
  made.start(); // a drawing can only be measured once it is on the page
}

/** Show a sentence, at the phase and the threshold of the one before. @param {Component<Watched>} component */
export default function ({ parentElement, data }) {
  const root = find(parentElement, ".watch");
  const [before, content] = [choices.get(root), JSON.stringify(data)];
  if (before?.content === content) return;
  const threshold = before?.isWmd === data.isWmd ? before.threshold : data.usualThreshold;
  const choice = { phase: before?.phase ?? 0, threshold, isWmd: data.isWmd, content };
  choices.set(root, choice);
  showPhase(root, data, choice);
}
