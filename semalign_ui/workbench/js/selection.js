// The selected nodes and words, and what each click or key does to them.

/** @import { Link, LinkItem } from "./protocol.js" */
/** @import { Session } from "./session.js" */
import { alignsNode, defaultKind, newLink, withLink, withMerged, withoutElements, withoutTokens } from "./links.js";
import { overlaps, range, union, without } from "./lists.js";
import { linksOf } from "./session.js";
import { namesOf, Refusal } from "./wording.js";

export class Selection {
  /** @type {string[]} */
  elements = [];
  /** @type {number[]} */
  tokens = [];
  isHiddenSubject = false;
  /** The ends of a selection that is made with the keys. @type {{ anchor: number, cursor: number } | null} */
  #caret = null;

  /** @param {Session<LinkItem>} session */
  constructor(session) {
    this.session = session;
  }

  clear() {
    this.selectElements([]);
    this.tokens = [];
    this.#caret = null;
  }

  get links() {
    return linksOf(this.session.item);
  }

  get kind() {
    return this.isHiddenSubject ? "implicit" : defaultKind(this.session.item, this.elements[0]);
  }

  /** Return the elements that are linked together with this one. @param {string} id */
  fragmentOf(id) {
    const kind = defaultKind(this.session.item, id);
    const link = kind === "subgraph" && this.links.find((other) => other.kind === kind && other.elements.includes(id));
    return link ? link.elements : this.wholeLines([id]);
  }

  /** Widen nodes of a DRG to their lines of SBN, which are linked whole. @param {string[]} ids */
  wholeLines(ids) {
    const { lines } = this.session.item;
    return lines ? lines.filter((line) => overlaps(line, ids)).flat() : ids;
  }

  /** Return the tokens that are linked together with this one. @param {number} token */
  spanOf(token) {
    return this.links.find((link) => link.kind === "subgraph" && link.tokens.includes(token))?.tokens ?? [token];
  }

  /**
   * Link the selected words to an element. With no words, select its fragment, then the node alone, then nothing.
   * @param {string} id @param {boolean} adding
   */
  clickElement(id, adding) {
    if (this.tokens.length) {
      this.elements = this.fragmentOf(id);
      this.link(adding);
    } else if (adding && this.elements.length && defaultKind(this.session.item, id) === this.kind) {
      this.elements = this.elements.includes(id) ? without(this.elements, [id]) : [...this.elements, id];
    } else if (this.elements.includes(id)) {
      this.selectElements(this.elements.length > 1 ? [id] : []);
    } else {
      this.selectElements(this.fragmentOf(id));
    }
  }

  /** The same as `clickElement`, for words. @param {number[]} tokens @param {boolean} adding */
  clickTokens(tokens, adding) {
    const isOne = tokens.length === 1;
    if (this.elements.length) {
      this.tokens = tokens;
      this.link(adding);
    } else if (adding && this.tokens.length) {
      this.tokens =
        isOne && this.tokens.includes(tokens[0]) ? without(this.tokens, tokens) : union(this.tokens, tokens);
    } else if (isOne && this.tokens.includes(tokens[0])) {
      this.tokens = this.tokens.length > 1 ? tokens : [];
    } else {
      this.tokens = isOne ? this.spanOf(tokens[0]) : tokens;
    }
  }

  /** @param {string[]} elements */
  selectElements(elements) {
    this.elements = elements;
    this.isHiddenSubject = false;
  }

  /** @param {Link} link */
  selectLink(link) {
    this.clear();
    this.elements = link.elements;
    this.isHiddenSubject = link.kind === "implicit";
  }

  /** @param {number} step @param {boolean} adding */
  moveInGraph(step, adding) {
    const ids = this.session.item.nodes.map((node) => node.id);
    const last = this.elements.at(-1);
    const at = ids.indexOf(this.session.item.edges.find((edge) => edge.id === last)?.target ?? last ?? "");
    const id = ids[((at < 0 ? Math.min(step, 0) : at + step) + ids.length) % ids.length];
    const fits = adding && this.elements.length && defaultKind(this.session.item, id) === this.kind;
    this.selectElements(fits ? [...without(this.elements, [id]), id] : [id]);
  }

  /** @param {number} step @param {boolean} extending */
  moveInSentence(step, extending) {
    const count = this.session.item.tokens.length;
    const linked = this.links.find((link) => overlaps(link.elements, this.elements))?.tokens[0];
    const from = this.#caret?.cursor ?? this.tokens.at(0) ?? linked ?? (step > 0 ? -1 : 0);
    const cursor = (from + step + count) % count;
    const anchor = extending ? (this.#caret?.anchor ?? Math.max(from, 0)) : cursor;
    this.#caret = { anchor, cursor };
    this.tokens = range(anchor, cursor);
  }

  selectRole() {
    if (this.session.item.lines) throw new Refusal("SBN has no place for a link on a role.");
    const last = this.elements.at(-1);
    const edge = this.session.item.edges.find(({ id, target }) => target === last || id === last);
    if (!edge) throw new Refusal("Select a node below the root first.");
    this.selectElements([edge.id === last ? edge.target : edge.id]);
  }

  toggleHiddenSubject() {
    if (this.session.item.lines) throw new Refusal("SBN has no place for a hidden subject.");
    if (!this.elements.length || !alignsNode(this.kind)) throw new Refusal("Select the pronoun's node first.");
    this.isHiddenSubject = !this.isHiddenSubject;
  }

  /** Link the selection, in place of its old links or added to them. @param {boolean} adding */
  link(adding) {
    if (!this.elements.length || !this.tokens.length) throw new Refusal("Select a node and its words first.");
    const added = newLink(this.kind, this.tokens, this.wholeLines(this.elements));
    this.clear();
    const aligned = (/** @type {Link[]} */ links) =>
      links.filter((link) => link.kind === "subgraph").flatMap((link) => link.elements);
    const edited = (adding ? withMerged : withLink)(this.links, added);
    const displaced = without(aligned(this.links), aligned(edited));
    this.session.edit(edited);
    if (displaced.length) this.session.view.tell(`Now unaligned: ${namesOf(this.session.item, displaced)}. Z undoes.`);
  }

  unlink() {
    const { elements, tokens } = this;
    if (!elements.length && !tokens.length) throw new Refusal("Select a node or a word first.");
    this.clear();
    this.session.edit(
      elements.length ? withoutElements(this.links, this.wholeLines(elements)) : withoutTokens(this.links, tokens),
    );
  }
}
