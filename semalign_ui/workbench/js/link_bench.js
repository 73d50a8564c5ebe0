// What the benches on which words are linked to nodes have in common.

/** @import { StyledLink } from "./links.js" */
/** @import { Link, LinkItem, LinkScores, Setting } from "./protocol.js" */
import { Context } from "./context.js";
import { fill, findAll, nearestData, targetOf } from "./dom.js";
import { Frames } from "./frames.js";
import { legendSamples } from "./graph.js";
import { hintParts, linkRows, penmanPieces, scoreRows } from "./link_panels.js";
import { styleLinks } from "./links.js";
import { overlaps, without } from "./lists.js";
import { LETTERS, Selection } from "./selection.js";
import { freeLines, paintSentence, TokenDrag } from "./sentence.js";
import { currentOf, isGold, linksOf, shownOf } from "./session.js";
import { describeLink, Refusal } from "./wording.js";
import { Workbench } from "./workbench.js";

const HOVERABLE = "[data-element], [data-token], [data-link], [data-option]";

/** Return a letter as it is shown. @param {number} index */
const letterAt = (index) =>
  LETTERS[index].startsWith("Shift") ? LETTERS[index].slice(-1) : LETTERS[index].toLowerCase();

/** Return what the graph paints for a node that wears a key. @param {string} id @param {string} key */
export const keyOn = (id, key) => ({ elements: [id], look: "unaligned letter", badge: key });

/** @template {LinkItem} [I=LinkItem] @extends {Workbench<I>} */
export class LinkBench extends Workbench {
  /** @override */
  mouseHelp =
    "Mouse: click a node, then click or drag its words, or the other way round. That replaces their old links; with" +
    " Shift it adds to them. A click takes a whole fragment or span, and a second click just the one node or word. " +
    "Click a role for a relation link, or a node marked = for a re-entrant mention. Drag or scroll the graph " +
    "to move it, and hold Ctrl to zoom.";
  /** The links as they are painted. @type {StyledLink[]} */
  links = [];
  /** The data attributes of what the pointer is on. @type {DOMStringMap | null} */
  hovered = null;
  /** The item that was just accepted once with no links. @type {I | null} */
  #emptyItem = null;
  /** @type {HTMLElement | null} */
  #pointedPart = null;
  #paintedKeys = "";

  /** @param {HTMLElement} root @param {Setting} setting @param {string[]} traits */
  constructor(root, setting, traits) {
    super(root, setting, ["links", ...traits]);
    this.selection = new Selection(this.session);
    this.drag = new TokenDrag(
      this.part("sentence"),
      () => this.highlight(),
      (tokens, adding) => this.actNow(() => this.selection.clickTokens(tokens, adding)),
    );
    this.part("sentence").lang = setting.corpus.language;
    this.context = traits.includes("corpus") ? new Context(this) : null;
    this.frames = new Frames(this);
    // Not `pointerover`, which also comes when a list scrolls under a pointer at rest.
    root.addEventListener("pointermove", (event) => this.#hover(targetOf(event).closest(HOVERABLE)));
    root.addEventListener("pointerleave", () => this.#hover(null));
  }

  /** @override */
  show() {
    this.selection.start();
    this.drag.cancel();
    this.hovered = this.#pointedPart = null;
    this.context?.show();
    if (this.context) fill(this.part("free-lines"), freeLines(this.session.item));
    this.part("sentence").scrollTop = this.part("links").scrollTop = 0;
  }

  /** @override @param {Link} link */
  describeLink(link) {
    return describeLink(this.session.item, link);
  }

  /** The links that are lit although they are neither selected nor pointed at. @returns {StyledLink[]} */
  get linksInFocus() {
    return [];
  }

  /** The nodes that have no word and may have been missed, drawn as links without words. @returns {StyledLink[]} */
  get missed() {
    return [];
  }

  /** @override */
  paint() {
    const { item } = this.session;
    this.links = this.styled();
    this.paintGraph();
    paintSentence(this.part("sentence"), item, this.links);
    fill(this.part("links"), linkRows(item, this.links, this.missed));
    fill(this.part("penman"), penmanPieces(item, this.links));
    fill(this.part("legend"), legendSamples(this.legend));
  }

  /** The keys that nodes wear, unless they wear letters. @returns {ReturnType<typeof keyOn>[]} */
  get graphKeys() {
    return [];
  }

  /** Paint the links and the keys. While a node is being chosen by its letter, letters are the only badges. */
  paintGraph({ ifKeysChanged = false } = {}) {
    const { selection } = this;
    const isLettered = selection.lettered === "nodes";
    const letter = (/** @type {string} */ id, /** @type {number} */ at) =>
      this.graph.isDrawn(id) ? [keyOn(id, letterAt(at))] : [];
    const keys = isLettered ? selection.letteredNodes.flatMap(letter) : this.graphKeys;
    if (ifKeysChanged && JSON.stringify(keys) === this.#paintedKeys) return;
    this.#paintedKeys = JSON.stringify(keys);
    const styles = [...this.links, ...this.missed];
    const hasKey = (/** @type {string} */ id) => isLettered || keys.some(({ elements }) => elements[0] === id);
    const badged = styles.map((style) => (style.elements.some(hasKey) ? { ...style, badge: "" } : style));
    this.graph.paint([...badged, ...keys]);
  }

  /** @returns {Record<string, string>} */
  get legend() {
    return {};
  }

  /** @returns {StyledLink[]} */
  styled() {
    const { item } = this.session;
    return styleLinks(linksOf(item), shownOf(item), isGold(currentOf(item).status));
  }

  /** @override */
  scoreRows() {
    return scoreRows(/** @type {LinkScores} */ (this.progress.scores));
  }

  /** @override */
  reveal() {
    const { elements, tokens, caret } = this.selection;
    if (!elements.length && !tokens.length) return this.graph.reveal([]);
    const links = this.#chosen();
    const words = caret ? [caret.cursor] : tokens.length ? tokens : links.flatMap((link) => link.tokens);
    this.bringIntoView([
      { elements: elements.length ? elements : links.flatMap((link) => link.elements), tokens: words },
    ]);
  }

  /**
   * Scroll each pane to these nodes and words, except the pane that the pointer is in.
   * @param {Pick<Link, "elements" | "tokens">[]} links @param {Element | null} pointed
   */
  bringIntoView(links, pointed = null) {
    const [elements, tokens] = [links.flatMap((link) => link.elements), links.flatMap((link) => link.tokens)];
    if (!pointed?.closest("#graph") && elements.length) this.graph.reveal(elements);
    const isWanted = (/** @type {HTMLElement} */ { dataset: { element = "", token, link } }) =>
      elements.includes(element) ||
      tokens.includes(Number(token)) ||
      overlaps(this.links[Number(link)]?.elements ?? [], elements);
    for (const pane of ["sentence", "links", "penman"].map((id) => this.part(id))) {
      if (!pane.contains(pointed)) findAll(pane, HOVERABLE).find(isWanted)?.scrollIntoView({ block: "nearest" });
    }
  }

  /** @override @param {HTMLElement} target @param {boolean} adding */
  clickInside(target, adding) {
    const [index, id] = [nearestData(target, "link"), nearestData(target, "element")];
    const link = index && this.links[Number(index)];
    if (link && target.closest("button")) {
      this.actNow(() => this.session.edit(without(linksOf(this.session.item), [link.source])));
    } else if (link) this.actNow(() => this.selection.selectLink(link));
    else if (id && target.closest("#links, #penman")) this.clickElement(id, adding);
  }

  /** @override @param {string | null | undefined} id @param {boolean} adding */
  clickElement(id, adding) {
    this.actNow(() => (id ? this.selection.clickElement(id, adding) : this.selection.clear()));
  }

  refuseHalfMadeLink() {
    const { elements, tokens } = this.selection;
    if (elements.length && tokens.length) throw new Refusal("Press L to make this link, or Esc to drop it.");
  }

  /** @override */
  accept() {
    this.refuseHalfMadeLink();
    if (this.progress.isBlind && !this.links.length && this.#emptyItem !== this.session.item) {
      this.#emptyItem = this.session.item;
      throw new Refusal("This sentence has no links yet. Accept again if that is right.");
    }
    return this.session.accept();
  }

  revert() {
    this.session.edit(shownOf(this.session.item));
  }

  /** @param {number} index */
  selectLink(index) {
    if (this.links[index]) this.selection.selectLink(this.links[index]);
  }

  togglePenman() {
    const penman = this.part("penman");
    penman.hidden = !penman.hidden;
    this.part("penman-toggle").setAttribute("aria-pressed", String(!penman.hidden));
  }

  /** A key takes the attention from whatever the pointer was left on. @override @param {string} name */
  run(name, key = "") {
    if (!this.gestures.isByPointer) this.hovered = null;
    super.run(name, key);
  }

  /** @param {HTMLElement | null} target */
  #hover(target) {
    if (target === this.#pointedPart || !this.session.hasItem) return;
    this.#pointedPart = target;
    this.hovered = target && { ...target.dataset };
    this.highlight();
    if (!target || this.drag.ends) return;
    const own = { elements: target.dataset.element ? [target.dataset.element] : [], tokens: [] };
    this.bringIntoView([own, ...this.#pointed()], target);
  }

  /** Return the links under the pointer. */
  #pointed() {
    const { element: id, token, link: index } = this.hovered ?? {};
    return this.links.filter(
      (link, at) => String(at) === index || (id && link.elements.includes(id)) || link.tokens.includes(Number(token)),
    );
  }

  /** Return the links of the selection. */
  #chosen() {
    const { elements, tokens } = this.selection;
    return this.links.filter(
      (link) => overlaps(link.elements, elements) || (!elements.length && overlaps(link.tokens, tokens)),
    );
  }

  /** Return the key that each word wears, by token. @returns {Map<number, string>} */
  tokenKeys() {
    const { lettered, letteredTokens } = this.selection;
    return new Map(lettered === "tokens" ? letteredTokens.map((token, at) => [token, letterAt(at)]) : []);
  }

  /** Return what the panel under the sentence says. @param {StyledLink[]} pointed @param {StyledLink[]} chosen */
  hint(pointed, chosen) {
    return hintParts(this.session.item, this.selection, pointed, chosen, this.hovered?.element);
  }

  /** Return why the links under the pointer are there, whatever is selected. @param {StyledLink[]} pointed */
  explain(pointed) {
    return hintParts(this.session.item, new Selection(this.session), pointed, [], this.hovered?.element);
  }

  /** Light what is pointed at or selected, on the sentence, the graph, the list and the text. @override */
  highlight() {
    const id = this.hovered?.element;
    const { elements, tokens } = this.selection;
    const [pointed, chosen] = [this.#pointed(), this.#chosen()];
    this.paintGraph({ ifKeysChanged: true });
    const lit = [...pointed, ...chosen, ...this.linksInFocus];
    const selectedTokens = [...tokens, ...this.drag.tokens];
    /** @param {string} name @param {unknown[]} litValues @param {unknown[]} selectedValues */
    const mark = (name, litValues, selectedValues) => {
      const [isLit, isSelected] = [litValues, selectedValues].map((values) => new Set(values.map(String)));
      for (const part of findAll(this.root, `[data-${name}]`)) {
        part.classList.toggle("lit", isLit.has(part.dataset[name] ?? ""));
        part.classList.toggle("selected", isSelected.has(part.dataset[name] ?? ""));
      }
    };
    const indices = (/** @type {StyledLink[]} */ links) => links.map((link) => this.links.indexOf(link));
    const litTokens = lit.flatMap((link) => link.tokens);
    mark("element", [...(id ? [id] : []), ...lit.flatMap((link) => link.elements)], elements);
    mark("token", litTokens, selectedTokens);
    mark("link", indices(lit), indices(chosen));
    this.#markKeys();
    this.replaceIfChanged("hint", this.hint(pointed, chosen));
    this.context?.paint();
    this.frames.paint();
  }

  #markKeys() {
    const { lettered } = this.selection;
    const keys = this.tokenKeys();
    const nodeKeys = new Map(
      lettered === "nodes" ? this.selection.letteredNodes.map((id, at) => [id, letterAt(at)]) : [],
    );
    for (const part of findAll(this.root, "#sentence [data-token], #links [data-node]")) {
      const key = keys.get(Number(part.dataset.token)) ?? nodeKeys.get(part.dataset.node ?? "");
      if (key) part.dataset.key = key;
      else delete part.dataset.key;
    }
    this.root.classList.toggle("lettered", lettered !== null);
  }
}
