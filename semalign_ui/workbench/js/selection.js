// What is selected, and what each click or key does to it. Nothing here needs the server.

class Selection {
  constructor(session) {
    this.session = session;
    this.clear();
  }

  clear() {
    Object.assign(this, { elements: [], tokens: [], isHiddenSubject: false, tokenAnchor: null, tokenCursor: null });
  }

  get links() {
    return linksOf(this.session.item);
  }

  get kind() {
    return this.isHiddenSubject ? "implicit" : naturalKind(this.session.item, this.elements[0]);
  }

  fragmentOf(id) {
    const kind = naturalKind(this.session.item, id);
    const link = kind === "subgraph" && this.links.find((other) => other.kind === kind && other.elements.includes(id));
    return link ? link.elements : this.wholeLines([id]);
  }

  // In a DRG a concept and its constants are one line of SBN, and are linked together.
  wholeLines(ids) {
    const { lines } = this.session.item;
    return lines ? lines.filter((line) => overlaps(line, ids)).flat() : ids;
  }

  spanOf(token) {
    return this.links.find((link) => link.kind === "subgraph" && link.tokens.includes(token))?.tokens ?? [token];
  }

  // A click takes a node's whole fragment, a second click the node alone, and a third nothing.
  clickElement(id, adding) {
    if (this.tokens.length) {
      this.elements = this.fragmentOf(id);
      this.link(adding);
    } else if (adding && this.elements.length && naturalKind(this.session.item, id) === this.kind) {
      this.elements = this.elements.includes(id) ? withoutAll(this.elements, [id]) : [...this.elements, id];
    } else if (this.elements.includes(id)) {
      this.selectElements(this.elements.length > 1 ? [id] : []);
    } else {
      this.selectElements(this.fragmentOf(id));
    }
  }

  clickTokens(tokens, adding) {
    const isOne = tokens.length === 1;
    if (this.elements.length) {
      this.tokens = tokens;
      this.link(adding);
    } else if (adding && this.tokens.length) {
      this.tokens =
        isOne && this.tokens.includes(tokens[0]) ? withoutAll(this.tokens, tokens) : union(this.tokens, tokens);
    } else if (isOne && this.tokens.includes(tokens[0])) {
      this.tokens = this.tokens.length > 1 ? tokens : [];
    } else {
      this.tokens = isOne ? this.spanOf(tokens[0]) : tokens;
    }
  }

  selectElements(elements) {
    Object.assign(this, { elements, isHiddenSubject: false });
  }

  selectLink(link) {
    this.clear();
    Object.assign(this, { elements: link.elements, isHiddenSubject: link.kind === "implicit" });
  }

  moveInGraph(step, adding) {
    const ids = this.session.item.nodes.map((node) => node.id);
    const last = this.elements.at(-1);
    const at = ids.indexOf(this.session.item.edges.find((edge) => edge.id === last)?.target ?? last);
    const id = ids.at(at < 0 ? Math.min(step, 0) : (at + step) % ids.length);
    const fits = adding && this.elements.length && naturalKind(this.session.item, id) === this.kind;
    this.selectElements(fits ? [...withoutAll(this.elements, [id]), id] : [id]);
  }

  moveInSentence(step, extending) {
    const count = this.session.item.tokens.length;
    const linked = this.links.find((link) => overlaps(link.elements, this.elements))?.tokens[0];
    const from = this.tokenCursor ?? this.tokens[0] ?? linked ?? (step > 0 ? -1 : 0);
    this.tokenCursor = (from + step + count) % count;
    this.tokenAnchor = extending ? (this.tokenAnchor ?? Math.max(from, 0)) : this.tokenCursor;
    this.tokens = range(this.tokenAnchor, this.tokenCursor);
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
    if (!this.elements.length || !isPlace(this.kind)) throw new Refusal("Select the pronoun's node first.");
    this.isHiddenSubject = !this.isHiddenSubject;
  }

  link(adding) {
    if (!this.elements.length || !this.tokens.length) throw new Refusal("Select a node and its words first.");
    const added = ownLink(this.kind, this.tokens, this.wholeLines(this.elements));
    this.clear();
    const placed = (links) => links.filter((link) => link.kind === "subgraph").flatMap((link) => link.elements);
    const edited = (adding ? withMerged : withLink)(this.links, added);
    const displaced = withoutAll(placed(this.links), placed(edited));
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
