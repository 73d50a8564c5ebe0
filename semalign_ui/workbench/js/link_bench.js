// The bench on which words are linked to nodes.

/** @import { StyledLink } from "./links.js" */
/** @import { Link, LinkItem, LinkScores, Setting } from "./protocol.js" */
import { fill, findAll, nearestData, targetOf } from "./dom.js";
import { legendSamples } from "./graph.js";
import { hintParts, linkRows, penmanPieces, scoreRows } from "./link_panels.js";
import { styleLinks } from "./links.js";
import { overlaps, without } from "./lists.js";
import { Selection } from "./selection.js";
import { paintSentence, TokenDrag } from "./sentence.js";
import { currentOf, isGold, linksOf, shownOf } from "./session.js";
import { describeLink, Refusal } from "./wording.js";
import { mounting, Workbench } from "./workbench.js";

const HOVERABLE = "[data-element], [data-token], [data-link], [data-option]";

/** @template {LinkItem} [I=LinkItem] @extends {Workbench<I>} */
export class LinkBench extends Workbench {
  /** @override */
  mouseHelp =
    "Mouse: click a node, then click or drag its words, or the other way round. That replaces their old links; with" +
    " Shift it adds to them. A click takes a whole fragment or span, and a second click just the one node or word. " +
    "Click a role for a relation link, or a node marked = for a re-entrant mention; those have letters instead of " +
    "numbers. Drag the graph to pan, and scroll to zoom.";
  /** The links as they are painted. @type {StyledLink[]} */
  links = [];
  /** The data attributes of what the pointer is on. @type {DOMStringMap | null} */
  hovered = null;
  /** The item that was just accepted once with no links. @type {I | null} */
  #emptyItem = null;

  /** @param {HTMLElement} root @param {Setting} setting @param {string[]} traits */
  constructor(root, setting, traits = []) {
    super(root, setting, ["links", ...traits]);
    this.selection = new Selection(this.session);
    this.drag = new TokenDrag(
      this.part("sentence"),
      () => this.highlight(),
      (tokens, adding) => this.actNow(() => this.selection.clickTokens(tokens, adding)),
    );
    this.part("sentence").lang = setting.corpus.language;
    root.addEventListener("pointerover", (event) => this.#hover(targetOf(event).closest(HOVERABLE)));
    root.addEventListener("pointerleave", () => this.#hover(null));
  }

  /** @override */
  show() {
    this.selection.clear();
    this.drag.cancel();
    this.hovered = null;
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

  /** @override */
  paint() {
    const { item } = this.session;
    this.links = this.styled();
    this.graph.paint(this.links);
    paintSentence(this.part("sentence"), item, this.links);
    fill(this.part("links"), linkRows(item, this.links));
    fill(this.part("penman"), penmanPieces(item, this.links));
    fill(this.part("legend"), legendSamples(this.legend));
  }

  /** @returns {Record<string, string>} */
  get legend() {
    if (this.progress.isBlind) return { changed: "✎ your link", unaligned: "unaligned" };
    return {
      proposed: "proposed",
      doubtful: "? doubtful",
      accepted: "✓ accepted",
      changed: "✎ changed",
      unaligned: "unaligned",
    };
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
    const last = this.selection.elements.at(-1);
    if (last) this.graph.reveal(last);
    for (const list of ["#sentence", "#links"]) {
      this.root.querySelector(`${list} .selected`)?.scrollIntoView({ block: "nearest" });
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

  selectDoubtful() {
    const doubtful = this.links.filter((link) => link.state === "doubtful");
    if (!doubtful.length) throw new Refusal("No link here is doubtful.");
    const at = doubtful.findIndex((link) => link.elements === this.selection.elements);
    this.selection.selectLink(doubtful[(at + 1) % doubtful.length]);
  }

  togglePenman() {
    const penman = this.part("penman");
    penman.hidden = !penman.hidden;
    this.part("penman-toggle").setAttribute("aria-pressed", String(!penman.hidden));
  }

  /** @param {HTMLElement | null} target */
  #hover(target) {
    this.hovered = target && { ...target.dataset };
    if (this.session.hasItem) this.highlight();
  }

  /** Light what is pointed at or selected, on the sentence, the graph, the list and the text. @override */
  highlight() {
    const { item } = this.session;
    const { element: id, token, link: index } = this.hovered ?? {};
    const { elements, tokens } = this.selection;
    const pointed = this.links.filter(
      (link, at) => String(at) === index || (id && link.elements.includes(id)) || link.tokens.includes(Number(token)),
    );
    const chosen = this.links.filter(
      (link) => overlaps(link.elements, elements) || (!elements.length && overlaps(link.tokens, tokens)),
    );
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
    this.replaceIfChanged("hint", hintParts(item, this.selection, pointed, chosen, id));
  }
}

export default mounting(LinkBench);
