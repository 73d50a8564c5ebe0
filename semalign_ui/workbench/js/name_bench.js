// The bench on which names get their Chinese spellings. Each name has at most one link, except that an adjudicator
// sees a link for each annotator's spelling until one is chosen.

const UNWRITABLE = /["\p{Cc}\u2028\u2029]/u;
const LONGEST_NAME = 200;
const linksFor = (links, id) => links.filter((link) => link.elements[0] === id);

class NameBench extends Workbench {
  mouseHelp =
    "Mouse: drag over the Chinese characters that spell the name. Click a name, or its node, to work on it. " +
    "Drag the graph to pan, and scroll to zoom.";
  isSameEdit = sameMarks;

  constructor(root, data) {
    super(root, data, ["names"]);
    this.pair = new PairView(this.part("pair"), (characters) => this.act(() => this.take(characters)));
    this.dictionary = new DictionaryView(this);
  }

  get name() {
    return this.names[this.at];
  }

  describeLink(item, link) {
    return `${item.nodes.find(({ id }) => id === link.elements[0]).english} → ${link.spelling}`;
  }

  scoreRows = nameScoreRows;

  canBeGold(links) {
    const isSpelt = ([link, other]) =>
      Boolean(link?.spelling.trim()) && !other && !(this.isAdjudicating && isOpen(link));
    return this.session.item.nodes.every(({ id }) => isSpelt(linksFor(links, id)));
  }

  // Add to each name what the page shows of it.
  decorated(item) {
    const current = currentOf(item);
    return item.nodes.map((name, index) => {
      const [link] = linksFor(linksOf(item), name.id);
      const [proposed] = linksFor(shownOf(item), name.id);
      const isDisputed = this.isAdjudicating && Boolean(link) && isOpen(link);
      const spelling = isDisputed ? "" : (link?.spelling ?? "");
      const risk = 1 - (proposed?.confidence ?? 1);
      const isChanged = !linksFor(shownOf(item), name.id).some((other) => other.spelling === spelling);
      const isDecided = link && (!isOpen(link) || (isGold(current.status) && current.status !== "unseen"));
      const undecided = !link || isDisputed ? "open" : risk >= RISKY_FROM ? "doubtful" : "proposed";
      const state = !isDecided ? undecided : isChanged ? "changed" : "accepted";
      const look = `c${index % 10} ${state === "open" ? "doubtful" : state}`;
      const reasons = this.isAdjudicating || state === "changed" ? [] : (proposed?.reason?.split("; ") ?? []);
      const fault = state === "changed" && (link.detail || current.faults?.[name.id]);
      return { ...name, spelling, risk, state, look, reasons, fault, isDisputed, proposed, hasLink: Boolean(link) };
    });
  }

  // The proposal is not among them unless it has been replaced, so that a number always means a change.
  alternatives(name) {
    const { item } = this.session;
    const proposed = linksFor(item.proposal, name.id);
    const isNew = (link) => isOpen(link) && !proposed.some(({ spelling }) => spelling === link.spelling);
    const reopened = linksFor(linksOf(item), name.id).filter(isNew); // an earlier ruling
    const versions = [...proposed, ...reopened].map(({ spelling, reason }) => ({ spelling, source: reason }));
    const others = name.alternatives.map((spelling) => ({
      spelling,
      source: name.own.includes(spelling) ? "your earlier choice" : spelling === name.given && "the file's",
    }));
    const first = this.isAdjudicating
      ? versions.sort((a, b) => b.source.split(",").length - a.source.split(",").length)
      : [];
    const taken = this.isAdjudicating ? versions : [{ spelling: name.proposed?.spelling }];
    return [...first, ...others.filter((other) => !taken.some(({ spelling }) => spelling === other.spelling))].slice(
      0,
      9,
    );
  }

  show(item) {
    this.pair.show(item);
    this.names = this.decorated(item);
    this.at = this.riskiest() ?? 0;
    this.revealed = null;
    this.unselect();
  }

  riskiest() {
    const weight = ({ state, risk }) => ({ open: 2, doubtful: risk, proposed: risk })[state] ?? -1;
    const most = Math.max(...this.names.map(weight));
    return most < 0 ? null : this.names.findIndex((name) => weight(name) === most);
  }

  paint(item) {
    this.names = this.decorated(item);
    const badges = { changed: "✎", accepted: "✓", proposed: "", doubtful: "?", open: "?" };
    this.graph.paint(this.names.map(({ id, look, state }) => ({ elements: [id], look, badge: badges[state] })));
    for (const { id, short, spelling } of this.names) this.graph.relabel(id, `${short} → ${spelling || "?"}`);
    const marks = this.names.map(({ place, spelling, look }) => ({
      look,
      en: [place],
      zh: placesOf(spelling, item.zh),
    }));
    this.pair.paint([marks[this.at], ...marks]);
    const card = (name, index) => {
      const asksFault = name.state === "changed" && Boolean(name.proposed) && !this.isAdjudicating;
      return nameCard(name, index, index === this.at, this.alternatives(name), asksFault);
    };
    this.part("names").replaceChildren(...(this.isAdjudicating ? [] : rowRisk(this.names)), ...this.names.map(card));
    const { id, spelling } = this.name;
    if (this.revealed?.id !== id) {
      this.pair.revealName();
      this.root.querySelector("#names .active").scrollIntoView({ block: "nearest" });
    } else if (this.revealed.spelling !== spelling && !this.pair.showsSpelling()) this.pair.revealName();
    this.revealed = { id, spelling };
    const legend = { proposed: "proposed", doubtful: "? risky", accepted: "✓ accepted", changed: "✎ changed" };
    this.part("legend").replaceChildren(...legendSamples(legend));
  }

  highlight() {
    this.pair.select(this.selected);
    for (const [id, { shape }] of this.graph.shapes)
      shape.classList.toggle("selected", id === this.name.id && this.names.length > 1);
  }

  reveal() {
    this.graph.reveal(this.name.id);
    for (const shown of ["#names .active", "#pair .selected"]) {
      this.root.querySelector(shown)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  }

  // The server works out the likely error type.
  saved(item, { uid, faults }) {
    const decision = item?.history.find((candidate) => candidate.uid === uid);
    if (decision) decision.faults = faults;
    if (decision && item === this.session.item) {
      for (const button of this.root.querySelectorAll("[data-fault]")) {
        button.setAttribute("aria-pressed", String(button.dataset.fault === this.decorated(item)[this.at].fault));
      }
    }
  }

  clickElement(id) {
    const at = this.names?.findIndex((name) => name.id === id);
    if (at >= 0) this.moveToName(at - this.at);
  }

  clickInside(target) {
    const { alternative, fault } = target.closest("button")?.dataset ?? {};
    const card = target.closest("[data-name]");
    if (alternative) this.act(() => this.chooseAlternative(Number(alternative)));
    else if (fault) this.act(() => this.recordFault(fault));
    else if (card) this.moveToName(Number(card.dataset.name) - this.at);
  }

  moveToName(step) {
    this.at = (this.at + step + this.names.length) % this.names.length;
    this.unselect();
    if (step) this.redraw();
  }

  moveInChinese(step, extending) {
    const { zh } = this.session.item;
    const count = [...zh].length;
    const [place] = placesOf(this.name.spelling, zh);
    if (this.cursor === null && place)
      [this.anchor, this.cursor] = [place[0], extending ? place[1] - 1 : place[0] - step];
    const from = this.cursor ?? (step > 0 ? -1 : count);
    this.cursor = Math.min(Math.max(from + step, 0), count - 1);
    this.anchor = extending ? (this.anchor ?? this.cursor) : this.cursor;
    this.selected = range(this.anchor, this.cursor);
  }

  unselect() {
    Object.assign(this, { selected: [], anchor: null, cursor: null });
  }

  takeSelection() {
    if (!this.selected.length) throw new Refusal("Select characters with ← and → first.");
    return this.take(this.selected);
  }

  take(places) {
    const characters = [...this.session.item.zh];
    return this.spell(places.map((at) => characters[at]).join(""));
  }

  chooseAlternative(index) {
    const chosen = this.alternatives(this.name)[index];
    if (!chosen) throw new Refusal(`There is no spelling ${index + 1} to choose.`);
    return this.spell(chosen.spelling);
  }

  keepEnglish() {
    return this.spell(this.name.english);
  }

  type() {
    const { english, spelling } = this.name;
    const [title, value] = this.session.isBusy ? ["The name in Chinese", ""] : [`${english} in Chinese`, spelling];
    this.dialogs.ask(title, { value, placeholder: "As the sentence spells it", verb: "Use it" }, async (typed) => {
      const isAbsent = typed !== this.name.english && !this.session.item.zh.includes(typed);
      await this.spell(typed);
      if (isAbsent) this.tell(`The sentence does not have ${typed}. Z undoes.`);
    });
  }

  spell(text, detail) {
    const spelling = text.trim();
    if (!spelling) throw new Refusal("A name cannot be empty. E keeps the English.");
    if (spelling !== this.name.english && (UNWRITABLE.test(spelling) || spelling.length > LONGEST_NAME)) {
      throw new Refusal(`A name has at most ${LONGEST_NAME} characters, and no ".`);
    }
    const wasOpen = this.name.state === "open";
    const links = this.withName([{ kind: "name", tokens: [], elements: [this.name.id], spelling, detail }]);
    this.unselect();
    if (this.isAdjudicating && wasOpen && this.canBeGold(links)) return this.session.accept(links);
    this.session.edit(links);
    if (wasOpen) this.moveToName((this.riskiest() ?? this.at) - this.at);
  }

  withName(links) {
    const all = linksOf(this.session.item);
    return [...withoutAll(all, linksFor(all, this.name.id)), ...links];
  }

  revert() {
    this.session.edit(this.withName(linksFor(shownOf(this.session.item), this.name.id)));
  }

  recordFault(fault) {
    if (this.name.state !== "changed" || !this.name.proposed) throw new Refusal("Correct the name first.");
    return this.spell(this.name.spelling, fault);
  }

  nextFault() {
    const { fault } = this.decorated(this.session.item)[this.at];
    return this.recordFault(FAULTS[(FAULTS.indexOf(fault) + 1) % FAULTS.length]);
  }

  accept() {
    if (this.selected.length) throw new Refusal("Press L to take these characters, or Esc to drop them.");
    const open = this.names.find((name) => !name.spelling.trim());
    if (open) {
      this.moveToName(this.names.indexOf(open) - this.at);
      throw new Refusal(`${open.english} has no spelling yet. Choose one, or press E to keep the English.`);
    }
    return this.session.accept();
  }
}
