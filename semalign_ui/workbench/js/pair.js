// An English sentence above its Chinese one, with the word links between them. Characters can be dragged over.

const LINK_HEIGHT = 54;
const CONTEXT_WIDTH = 40; // the least to be seen on either side of a name
const FONT_SIZES = { most: 24, least: 14 };

// List the places, in code points, at which a text stands in a sentence.
function placesOf(text, sentence) {
  const places = [];
  for (let at = sentence.indexOf(text); text && at >= 0; at = sentence.indexOf(text, at + text.length)) {
    const start = [...sentence.slice(0, at)].length;
    places.push([start, start + [...text].length]);
  }
  return places;
}

const isWithin = (at, place) => Boolean(place) && place[0] <= at && at < place[1];
const placesOverlap = (one, other) => Boolean(one && other) && one[0] < other[1] && other[0] < one[1];

class PairView {
  constructor(pane, onSelect) {
    this.pane = pane;
    this.drag = new TokenDrag(pane, () => this.select(this.selected), onSelect);
    new ResizeObserver(() => this.item && this.layOut()).observe(pane);
  }

  show(item) {
    Object.assign(this, { item, names: [], selected: [] });
    this.drag.cancel();
    this.lines = element("svg", { class: "word-links", height: LINK_HEIGHT, "aria-hidden": "true" });
    this.en = this.sentence(item.en, item.enWords, "en");
    this.zh = this.sentence(item.zh, item.zhWords, "zh");
    this.pane.replaceChildren(element("div", { class: "sentences" }, this.en.line, this.lines, this.zh.line));
    this.pane.scrollLeft = 0;
    this.layOut();
  }

  sentence(text, places, lang) {
    const attributes = (at) => ({ "data-token": lang === "zh" ? at : undefined });
    const characters = [...text].map((character, at) => element("span", attributes(at), character));
    const line = element("p", { lang, class: "line" }, characters);
    const words = places.map((place) => {
      if (!place) return null;
      const word = element("span", { class: "word" });
      characters[place[0]].before(word);
      word.append(...characters.slice(...place));
      return word;
    });
    return { line, characters, words };
  }

  // Shrink the text until both sentences fit on a line each; a very long one scrolls.
  layOut() {
    const sentences = this.pane.firstElementChild;
    sentences.style.fontSize = `${FONT_SIZES.most}px`;
    const room = (this.pane.clientWidth - 40) / Math.max(this.en.line.offsetWidth, this.zh.line.offsetWidth, 1);
    sentences.style.fontSize = `${Math.max(Math.min(room, 1) * FONT_SIZES.most, FONT_SIZES.least)}px`;
    this.revealName();
  }

  // Bring the first of the painted names into view in both sentences. Where its two places lie too far apart for that,
  // one sentence is moved along the other.
  revealName() {
    const lines = [this.en.line, this.zh.line];
    for (const line of lines) line.style.margin = "";
    const spans = () => ["en", "zh"].map((side) => this.spanOf(side)).filter(Boolean);
    const around = (found) => [Math.min(...found.map(([left]) => left)), Math.max(...found.map(([, right]) => right))];
    const [en, zh] = spans();
    if (en && this.pane.scrollWidth > this.pane.clientWidth) {
      const [from, to] = around(spans());
      if (zh && to - from > this.pane.clientWidth - 2 * CONTEXT_WIDTH) {
        const [enAt, zhAt] = [en, zh].map(([left], side) => left - lines[side].getBoundingClientRect().left);
        this.en.line.style.margin = `0 auto 0 ${Math.max(zhAt - enAt, 0)}px`;
        this.zh.line.style.margin = `0 auto 0 ${Math.max(enAt - zhAt, 0)}px`;
      }
      const [left, right] = around(spans());
      const room = Math.max(this.pane.clientWidth - (right - left), 0);
      this.pane.scrollLeft += left - this.pane.getBoundingClientRect().left - room / 2;
    }
    this.drawLinks();
  }

  showsSpelling() {
    const { left, right } = this.pane.getBoundingClientRect();
    const isInView = (at) => {
      const edges = this.zh.characters[at].getBoundingClientRect();
      return left <= edges.left && edges.right <= right;
    };
    const places = this.names[0].zh;
    return !places.length || places.some(([start, end]) => isInView(start) && isInView(end - 1));
  }

  // Give the left and right edge of the first painted name in one sentence, if it is there.
  spanOf(side) {
    const [place] = this.names[0]?.[side] ?? [];
    const edges = (at) => this[side].characters[at].getBoundingClientRect();
    return place && [edges(place[0]).left, edges(place[1] - 1).right];
  }

  // `names` gives each name's look, and its places in both sentences; the first one wins where they overlap.
  paint(names) {
    this.names = names;
    for (const side of ["en", "zh"]) {
      this[side].characters.forEach((character, at) => {
        const name = names.find((candidate) => candidate[side].some((place) => isWithin(at, place)));
        character.className = name ? `named ${name.look}` : "";
      });
    }
    this.drawLinks();
  }

  select(selected) {
    this.selected = selected;
    const marked = [...selected, ...this.drag.tokens];
    this.zh.characters.forEach((character, at) => character.classList.toggle("selected", marked.includes(at)));
  }

  drawLinks() {
    const { left } = this.lines.getBoundingClientRect();
    const middle = (word) => word.getBoundingClientRect().left + word.offsetWidth / 2 - left;
    const path = ([from, to]) => {
      if (!this.en.words[from] || !this.zh.words[to]) return [];
      const [x1, x2, y] = [middle(this.en.words[from]), middle(this.zh.words[to]), LINK_HEIGHT];
      const name = this.names.find(({ en }) => en.some((place) => placesOverlap(place, this.item.enWords[from])));
      return element("path", {
        d: `M${x1} 1C${x1} ${y / 2} ${x2} ${y / 2} ${x2} ${y - 1}`,
        class: name ? `named ${name.look}` : "",
      });
    };
    this.lines.replaceChildren(...this.item.wordLinks.flatMap(path));
  }
}
