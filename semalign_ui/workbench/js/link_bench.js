// The bench on which words are linked to nodes.

class LinkBench extends Workbench {
  mouseHelp =
    "Mouse: click a node, then click or drag its words, or the other way round. That replaces their old links; with Shift it " +
    "adds to them. A click takes a whole fragment or span, and a second click just the one node or word. Click a role for a " +
    "relation link, or a node marked = for a re-entrant mention; those have letters instead of numbers. Drag the graph to pan, and scroll to zoom.";
  describeLink = describeLink;
  isSameEdit = sameLinks;

  constructor(root, data, traits = []) {
    super(root, data, ["links", ...traits]);
    Object.assign(this, { hovered: null, links: [], selection: new Selection(this.session) });
    const selectTokens = (tokens, adding) => this.byMouse(() => this.selection.clickTokens(tokens, adding));
    this.sentence = new SentenceView(this.part("sentence"), () => this.highlight(), selectTokens);
    this.part("sentence").lang = data.corpus.language;
    root.addEventListener("pointerover", ({ target }) =>
      this.hover(target.closest("[data-element], [data-token], [data-link], [data-option]")),
    );
    root.addEventListener("pointerleave", () => this.hover(null));
  }

  canBeGold() {
    return true;
  }

  show() {
    this.selection.clear();
    this.hovered = null;
    this.sentence.show();
    this.part("links").scrollTop = 0;
  }

  paint(item) {
    this.links = this.decorated(item);
    this.graph.paint(this.links);
    this.sentence.paint(item, this.links);
    this.part("links").replaceChildren(...linkRows(item, this.links));
    this.part("penman").replaceChildren(...penmanPieces(item, this.links));
    this.part("legend").replaceChildren(...legendSamples(this.legend));
  }

  get legend() {
    if (this.session.progress.isBlind) return { changed: "✎ your link", unaligned: "unaligned" };
    return {
      proposed: "proposed",
      doubtful: "? doubtful",
      accepted: "✓ accepted",
      changed: "✎ changed",
      unaligned: "unaligned",
    };
  }

  decorated(item) {
    return decorate(linksOf(item), shownOf(item), isGold(currentOf(item).status));
  }

  scoreRows({ scores }) {
    return scoreRows(scores);
  }

  reveal() {
    if (this.selection.elements.length) this.graph.reveal(this.selection.elements.at(-1));
    for (const list of ["#sentence", "#links"]) {
      this.root.querySelector(`${list} .selected`)?.scrollIntoView({ block: "nearest" });
    }
  }

  clickInside(target, adding) {
    const link = this.links[target.closest("[data-link]")?.dataset.link];
    if (link && target.closest("button")) {
      this.byMouse(() => this.session.edit(withoutAll(linksOf(this.session.item), [link.source])));
    } else if (link) {
      this.byMouse(() => this.selectLink(link));
    } else if (target.closest("#links, #penman") && target.closest("[data-element]")) {
      this.clickElement(target.closest("[data-element]").dataset.element, adding);
    }
  }

  clickElement(id, adding) {
    this.byMouse(() => (id ? this.selection.clickElement(id, adding) : this.selection.clear()));
  }

  refuseHalfMadeLink() {
    const { elements, tokens } = this.selection;
    if (elements.length && tokens.length) throw new Refusal("Press L to make this link, or Esc to drop it.");
  }

  accept() {
    this.refuseHalfMadeLink();
    if (this.session.progress.isBlind && !this.links.length && this.emptyItem !== this.session.item) {
      this.emptyItem = this.session.item;
      throw new Refusal("This sentence has no links yet. Accept again if that is right.");
    }
    return this.session.accept();
  }

  selectLink(link) {
    if (link) this.selection.selectLink(link);
  }

  selectDoubtful() {
    const doubtful = this.links.filter((link) => link.state === "doubtful");
    if (!doubtful.length) throw new Refusal("No link here is doubtful.");
    const at = doubtful.findIndex((link) => link.elements === this.selection.elements);
    this.selectLink(doubtful[(at + 1) % doubtful.length]);
  }

  togglePenman() {
    const penman = this.part("penman");
    penman.hidden = !penman.hidden;
    this.part("penman-toggle").setAttribute("aria-pressed", String(!penman.hidden));
  }

  hover(target) {
    this.hovered = target && { ...target.dataset };
    if (this.session.item) this.highlight();
  }

  // Light what is pointed at or selected, on the sentence, the graph, the list and the text.
  highlight() {
    const { item } = this.session;
    const { element: id, token, link: index } = this.hovered ?? {};
    const { elements, tokens } = this.selection;
    const pointed = this.links.filter(
      (link, at) => String(at) === index || link.elements.includes(id) || link.tokens.includes(Number(token)),
    );
    const chosen = this.links.filter(
      (link) => overlaps(link.elements, elements) || (!elements.length && overlaps(link.tokens, tokens)),
    );
    const lit = [...pointed, ...chosen, ...(this.linksInFocus ?? [])];
    const mark = (selector, isLit, isSelected) => {
      for (const part of this.root.querySelectorAll(selector)) {
        part.classList.toggle("lit", isLit(part.dataset));
        part.classList.toggle("selected", isSelected(part.dataset));
      }
    };
    const selectedTokens = [...tokens, ...this.sentence.drag.tokens];
    mark(
      "[data-element]",
      (data) => data.element === id || lit.some((link) => link.elements.includes(data.element)),
      (data) => elements.includes(data.element),
    );
    mark(
      "[data-token]",
      (data) => lit.some((link) => link.tokens.includes(Number(data.token))),
      (data) => selectedTokens.includes(Number(data.token)),
    );
    mark(
      "[data-link]",
      (data) => lit.includes(this.links[data.link]),
      (data) => chosen.includes(this.links[data.link]),
    );
    this.replaceIfChanged(
      "hint",
      hintParts(item, this.selection, pointed, chosen, id && namesOf(item, [id])).filter(Boolean),
    );
  }
}
