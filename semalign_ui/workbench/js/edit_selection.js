// The selection while a graph is edited: always one node or role, and any words that are about to get a node.

/** @import { EditBench } from "./edit_bench.js" */
/** @import { Alternative, LinkItem } from "./protocol.js" */
/** @import { Session } from "./session.js" */
import { DoubtWalk } from "./doubts.js";
import { LETTERS } from "./selection.js";
import { Refusal } from "./wording.js";

export class EditSelection extends DoubtWalk {
  isEditing = false;
  /** What to select once the graph has changed: the first of these that it has, or else its root. @type {string[]} */
  anchors = [];
  /** The edit that waits for a second concept. @type {"move" | "connect" | null} */
  sought = null;

  /** @param {Session<LinkItem>} session @param {EditBench} bench */
  constructor(session, bench) {
    super(session);
    this.bench = bench;
  }

  /** @override */
  start() {
    super.start();
    this.sought = null;
    if (!this.isEditing) return;
    this.clear();
    this.fixes = [];
    this.#select(this.anchors.find((id) => this.#partOf(id)) ?? this.item.scene[0].id);
  }

  /** The selected node, or the one under the selected role. */
  get part() {
    if (!this.isEditing) throw new Refusal("Press Q to edit this graph.");
    if (this.item.isEmpty) throw new Refusal("This sentence has no graph yet. Click the main word.");
    return this.#partOf(this.elements[0]) ?? this.item.scene[0];
  }

  get isOnRole() {
    return this.elements.length > 0 && this.part.edge === this.elements[0];
  }

  /** Return the concept at a node or under a role. A mention stands for its concept, and a constant for its parent. @param {string} id */
  conceptAt(id) {
    const part = this.#partOf(id);
    return this.#partOf(part?.refers ?? (part?.kind === "constant" ? part.parent : part?.id)) ?? this.item.scene[0];
  }

  /** @param {"move" | "connect" | null} what */
  seek(what) {
    if (what || this.sought) this.lettered = what && "nodes";
    this.sought = what;
  }

  /** Select a node or a role, or end a move or a re-entrancy there. @param {string} id */
  pick(id) {
    const { sought } = this;
    this.seek(null);
    if (sought) this.bench.found(sought, id);
    else this.#select(id);
  }

  /** Make a node for the selected words. */
  addWords() {
    const { tokens } = this;
    if (!tokens.length) throw new Refusal("Select a word first, with the arrows or with W.");
    this.clickTokens(tokens, false);
  }

  /** @override */
  get linkableNodes() {
    if (!this.isEditing) return super.linkableNodes;
    return this.item.nodes.filter(({ kind }) => !this.sought || kind === "concept");
  }

  /** @override @returns {Alternative[]} */
  get choices() {
    return this.isEditing ? [] : super.choices;
  }

  /** @override */
  offerFixes() {
    if (!this.isEditing) super.offerFixes();
  }

  /** @override @param {number[]} tokens @param {boolean} adding */
  clickTokens(tokens, adding) {
    if (!this.isEditing) return super.clickTokens(tokens, adding);
    this.seek(null);
    [this.tokens, this.caret] = [[], null];
    this.bench.add(tokens);
  }

  /** @override @type {DoubtWalk["selectLink"]} */
  selectLink(link) {
    if (this.isEditing) this.#select(link.elements[0]);
    else super.selectLink(link);
  }

  /** @override */
  goOn() {
    if (!this.isEditing) super.goOn();
  }

  /** @override @param {number} step @param {boolean} adding */
  moveInGraph(step, adding) {
    if (!this.isEditing) return super.moveInGraph(step, adding);
    const { scene } = this.item;
    this.#select(scene[(scene.indexOf(this.part) + step + scene.length) % scene.length].id);
  }

  /** With Shift the arrows select more words, and never change a link. @override @param {number} side @param {boolean} extending */
  moveInSentence(side, extending) {
    super.moveInSentence(side, extending && (!this.isEditing || this.tokens.length > 0));
  }

  /** @override @param {string} key */
  takeNode(key) {
    if (!this.isEditing) return super.takeNode(key);
    const id = this.lettered && this.letteredNodes[LETTERS.indexOf(key)];
    this.lettered = null;
    if (id) this.pick(id);
  }

  /** @override @param {string} key @param {boolean} adding */
  takeWord(key, adding) {
    if (!this.isEditing) return super.takeWord(key, adding);
    const token = this.lettered ? this.letteredTokens[LETTERS.indexOf(key)] : undefined;
    this.lettered = null;
    if (token !== undefined) this.clickTokens([token], false);
  }

  /** @param {string} id */
  #select(id) {
    const part = this.#partOf(id);
    this.selectElements(this.item.isEmpty ? [] : [id]);
    this.anchors = [id, part?.id ?? "", part?.parent ?? ""];
  }

  /** @param {string | undefined} id */
  #partOf(id) {
    return id ? this.item.scene.find((part) => part.id === id || part.edge === id) : undefined;
  }
}
