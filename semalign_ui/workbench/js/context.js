// The panel with the sentences around this one in its document, and the selected node's document-level relations.

/** @import { LinkBench } from "./link_bench.js" */
/** @import { Answer, DocumentRelation, Neighbour, Refused, RelationEnd } from "./protocol.js" */
import { element } from "./dom.js";
import { plural } from "./wording.js";

export class Context {
  #isOpen = false;
  /** @type {Answer<"context"> | Refused | null} */
  #answer = null;

  /** @param {LinkBench} bench */
  constructor(bench) {
    this.bench = bench;
  }

  toggle() {
    this.#isOpen = !this.#isOpen;
    this.bench.part("context").hidden = !this.#isOpen;
    this.bench.root.querySelector("[data-command=context]")?.setAttribute("aria-pressed", String(this.#isOpen));
    this.show();
  }

  /** Ask for the context of the item on the page. The page does not wait for it. */
  async show() {
    const { session } = this.bench;
    const { item } = session;
    this.#answer = null;
    if (!this.#isOpen) return;
    const answer = await session.connection.ask("context", { item: item.id });
    if (item !== session.item) return;
    this.#answer = answer;
    this.paint();
    this.bench.reveal(); // the list has less room now
  }

  paint() {
    if (this.#isOpen) this.bench.replaceIfChanged("context", this.#parts());
  }

  #parts() {
    const answer = this.#answer;
    if (!answer || "refused" in answer) return [element("p", { class: "none" }, answer?.refused ?? "…")];
    const { elements } = this.bench.selection;
    const own = answer.relations.filter(({ source, target }) =>
      [source, target].some(({ node }) => elements.includes(node ?? "")),
    );
    const relations = (elements.length ? own : answer.relations).map(relationRow);
    const none = (/** @type {string} */ text) => element("p", { class: "none" }, text);
    return [
      ...(elements.length ? relations : []),
      ...(answer.relations.length && !relations.length ? [none("This node has no document-level relation.")] : []),
      ...(answer.sentences.length > 1
        ? answer.sentences.map(sentenceRow)
        : [none("No neighbouring sentence is here for you to see.")]),
      ...(elements.length ? [] : relations),
    ];
  }
}

/** @param {Neighbour} sentence */
function sentenceRow({ offset, text, translation }) {
  const place = offset ? `${offset < 0 ? "−" : "+"}${Math.abs(offset)}` : "▸";
  const words = offset ? [text, translation && element("i", { dir: "auto" }, translation)] : "this sentence";
  return element(
    "p",
    { class: offset ? "" : "none" },
    element("small", {}, place),
    element("span", { dir: "auto" }, words),
  );
}

/** @param {DocumentRelation} relation */
function relationRow({ group, source, role, target }) {
  const end = (/** @type {RelationEnd} */ { name, node, offset, sentence }) => [
    element("bdi", { class: node && "here", title: sentence }, name),
    offset ? element("small", {}, ` (${plural(Math.abs(offset), "sentence")} ${offset < 0 ? "back" : "on"})`) : "",
  ];
  return element(
    "p",
    { class: "relation" },
    element("span", {}, end(source), ` ${role} `, end(target)),
    element("small", {}, group),
  );
}
