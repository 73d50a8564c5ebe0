// An English sentence above its Chinese one, with the word links between them. Characters can be dragged over.

/** @import { NameItem, Span } from "./protocol.js" */
import { element, fill, find, svgElement } from "./dom.js";
import { TokenDrag } from "./sentence.js";

/** @typedef {{ look: string, en: (Span | null)[], zh: Span[] }} PaintedName */
/** @typedef {{ line: HTMLElement, characters: HTMLElement[], words: (HTMLElement | null)[] }} Sentence */
/** @typedef {{ left: number, right: number }} Edges */

const LINK_HEIGHT = 54;
const CONTEXT_WIDTH = 40; // the least to be seen on either side of a name
const SIDES = /** @type {const} */ (["en", "zh"]);
const FONT_SIZES = { most: 24, least: 14 };

/** Return the spans at which a text occurs in a sentence. @param {string} text @param {string} sentence */
export function spansOf(text, sentence) {
  /** @type {Span[]} */
  const spans = [];
  for (let at = sentence.indexOf(text); text && at >= 0; at = sentence.indexOf(text, at + text.length)) {
    const start = [...sentence.slice(0, at)].length;
    spans.push([start, start + [...text].length]);
  }
  return spans;
}

/** @param {number} at @param {Span | null} span */
const isWithin = (at, span) => span !== null && span[0] <= at && at < span[1];

/** @param {Span | null} one @param {Span | null} other */
const spansOverlap = (one, other) => one && other && one[0] < other[1] && other[0] < one[1];

export class PairView {
  /** @type {NameItem | null} */
  item = null;
  /** @type {PaintedName[]} */
  names = [];
  /** @type {number[]} */
  selected = [];
  en = sentence("", [], "en");
  zh = sentence("", [], "zh");
  lines = svgElement("svg", { class: "word-links", height: LINK_HEIGHT, "aria-hidden": "true" });

  /** @param {HTMLElement} pane @param {(characters: number[]) => void} onSelect */
  constructor(pane, onSelect) {
    this.pane = pane;
    this.drag = new TokenDrag(pane, () => this.select(this.selected), onSelect);
    new ResizeObserver(() => this.item && this.layOut()).observe(pane);
  }

  /** @param {NameItem} item */
  show(item) {
    [this.item, this.names, this.selected] = [item, [], []];
    this.drag.cancel();
    this.en = sentence(item.en, item.enWords, "en");
    this.zh = sentence(item.zh, item.zhWords, "zh");
    this.pane.replaceChildren(element("div", { class: "sentences" }, this.en.line, this.lines, this.zh.line));
    this.pane.scrollLeft = 0;
    this.layOut();
  }

  /** Shrink the text until both sentences fit on a line each. A very long one scrolls. */
  layOut() {
    const sentences = find(this.pane, ".sentences");
    sentences.style.fontSize = `${FONT_SIZES.most}px`;
    const room = (this.pane.clientWidth - 40) / Math.max(this.en.line.offsetWidth, this.zh.line.offsetWidth, 1);
    sentences.style.fontSize = `${Math.max(Math.min(room, 1) * FONT_SIZES.most, FONT_SIZES.least)}px`;
    this.revealName();
  }

  /**
   * Bring the first painted name into view in both sentences.
   * Where its two spans lie too far apart for that, one sentence is moved along the other.
   */
  revealName() {
    const { pane } = this;
    for (const side of SIDES) this[side].line.style.margin = "";
    const [en, zh] = SIDES.map((side) => this.edgesOf(side));
    if (en && pane.scrollWidth > pane.clientWidth) {
      const both = around([en, zh]);
      if (zh && both.right - both.left > pane.clientWidth - 2 * CONTEXT_WIDTH) {
        const enAt = en.left - this.en.line.getBoundingClientRect().left;
        const zhAt = zh.left - this.zh.line.getBoundingClientRect().left;
        this.en.line.style.margin = `0 auto 0 ${Math.max(zhAt - enAt, 0)}px`;
        this.zh.line.style.margin = `0 auto 0 ${Math.max(enAt - zhAt, 0)}px`;
      }
      const { left, right } = around(SIDES.map((side) => this.edgesOf(side)));
      const room = Math.max(pane.clientWidth - (right - left), 0);
      pane.scrollLeft += left - pane.getBoundingClientRect().left - room / 2;
    }
    this.drawLinks();
  }

  /** Say whether the first painted name's spelling is in view. */
  showsSpelling() {
    const { left, right } = this.pane.getBoundingClientRect();
    const isInView = (/** @type {number} */ at) => {
      const edges = this.zh.characters[at].getBoundingClientRect();
      return left <= edges.left && edges.right <= right;
    };
    const spans = this.names[0].zh;
    return !spans.length || spans.some(([start, end]) => isInView(start) && isInView(end - 1));
  }

  /** Return where the first painted name stands in one sentence, if it is there. @param {"en" | "zh"} side */
  edgesOf(side) {
    const [span] = this.names[0]?.[side] ?? [];
    const edges = (/** @type {number} */ at) => this[side].characters[at].getBoundingClientRect();
    return span && { left: edges(span[0]).left, right: edges(span[1] - 1).right };
  }

  /** Colour the names. The first one wins where they overlap. @param {PaintedName[]} names */
  paint(names) {
    this.names = names;
    for (const side of SIDES) {
      this[side].characters.forEach((character, at) => {
        const name = names.find((candidate) => candidate[side].some((span) => isWithin(at, span)));
        character.className = name ? `named ${name.look}` : "";
      });
    }
    this.drawLinks();
  }

  /** @param {number[]} selected */
  select(selected) {
    this.selected = selected;
    const marked = [...selected, ...this.drag.tokens];
    for (const [at, character] of this.zh.characters.entries())
      character.classList.toggle("selected", marked.includes(at));
  }

  drawLinks() {
    const { left } = this.lines.getBoundingClientRect();
    const middle = (/** @type {HTMLElement} */ word) => word.getBoundingClientRect().left + word.offsetWidth / 2 - left;
    const paths = this.item?.wordLinks.map(([from, to]) => {
      const [above, below, span] = [this.en.words[from], this.zh.words[to], this.item?.enWords[from] ?? null];
      if (!above || !below) return null;
      const [x1, x2, y] = [middle(above), middle(below), LINK_HEIGHT];
      const name = this.names.find(({ en }) => en.some((other) => spansOverlap(other, span)));
      const d = `M${x1} 1C${x1} ${y / 2} ${x2} ${y / 2} ${x2} ${y - 1}`;
      return svgElement("path", { d, class: name ? `named ${name.look}` : "" });
    });
    fill(this.lines, paths);
  }
}

/** @param {string} text @param {(Span | null)[]} wordSpans @param {"en" | "zh"} lang @returns {Sentence} */
function sentence(text, wordSpans, lang) {
  const characters = [...text].map((character, at) =>
    element("span", { "data-token": lang === "zh" && at }, character),
  );
  const line = element("p", { lang, class: "line" }, characters);
  const words = wordSpans.map((span) => {
    if (!span) return null;
    const word = element("span", { class: "word" });
    characters[span[0]].before(word);
    word.append(...characters.slice(...span));
    return word;
  });
  return { line, characters, words };
}

/** @param {(Edges | null)[]} edges @returns {Edges} */
function around(edges) {
  const found = edges.filter((one) => one !== null && one !== undefined);
  return { left: Math.min(...found.map(({ left }) => left)), right: Math.max(...found.map(({ right }) => right)) };
}
