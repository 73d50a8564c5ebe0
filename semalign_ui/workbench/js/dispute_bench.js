// The bench on which a lead settles disputed links. All annotators' versions are on the graph at once; a link is open
// until a version has been chosen for its dispute, or the lead has linked its nodes by hand.

const settled = ({ confidence, reason, ...link }) => link;
const linksInDispute = (options) => options.flatMap((option) => option.links);
const competes = (one, other) =>
  ((one.kind === other.kind || (isPlace(one.kind) && isPlace(other.kind))) && overlaps(one.elements, other.elements)) ||
  (one.kind === "subgraph" && other.kind === "subgraph" && overlaps(one.tokens, other.tokens));

// The links that stand, for now, where this dispute is.
function linksAt(item, options, links = linksOf(item)) {
  const disputed = linksInDispute(options);
  const agreed = withoutAll(item.proposal.filter((link) => !isOpen(link)).map(linkKey), disputed.map(linkKey));
  return links.filter((link) => !agreed.includes(linkKey(link)) && disputed.some((other) => competes(link, other)));
}

class DisputeBench extends LinkBench {
  isSameEdit = sameMarks;

  constructor(root, data) {
    super(root, data, ["disputes"]);
  }

  get legend() {
    return { proposed: "agreed", doubtful: "? disputed", accepted: "✓ chosen", changed: "✎ your own" };
  }

  get options() {
    return disputesOf(this.session.item)[this.at] ?? [];
  }

  get linksInFocus() {
    const pointed = this.options[this.hovered?.option]?.links.map(linkKey);
    if (pointed) return this.links.filter((link) => pointed.includes(linkKey(link)));
    const here = linksAt(this.session.item, this.options);
    return this.selection.elements.length || this.hovered
      ? []
      : this.links.filter((link) => here.includes(link.source));
  }

  canBeGold(links) {
    return !links.some(isOpen);
  }

  firstOpen(links = linksOf(this.session.item)) {
    const { item } = this.session;
    return disputesOf(item).findIndex((options) => linksAt(item, options, links).some(isOpen));
  }

  show(item) {
    super.show(item);
    Object.assign(this, { at: 0, painted: null });
  }

  paint(item) {
    const openCount = linksOf(item).filter(isOpen).length;
    const disputes = disputesOf(item);
    if (this.painted?.disputes !== disputes || this.painted.openCount !== openCount) {
      this.at = this.firstOpen() >= 0 ? this.firstOpen() : disputes[this.at] ? this.at : 0;
    }
    this.painted = { disputes, openCount };
    super.paint(item);
    this.part("dispute").replaceChildren(...this.disputeParts(item));
  }

  // Agreed links are plain, so that colour is left for what is in question. A disputed link bears its version's key.
  decorated(item) {
    const proposed = new Map(item.proposal.map((link) => [linkKey(link), link]));
    return decorate(linksOf(item), item.proposal, false).map((link) => {
      const original = proposed.get(linkKey(link));
      const number = this.options.findIndex((option) => option.links.some((other) => linkKey(other) === linkKey(link)));
      const as = (state, colour, badge, reason) => ({ ...link, state, look: `c${colour} ${state}`, badge, reason });
      const shown = isOpen(link.source)
        ? as(
            "doubtful",
            number < 0 ? 7 : number % 7,
            number < 0 ? "?" : String(number + 1),
            `As ${link.source.reason} had it`,
          )
        : !original
          ? as("changed", 6, "✎", "Your link")
          : isOpen(original)
            ? as("accepted", 2, "✓", `Chosen; as ${original.reason} had it`)
            : as("proposed", 9, "", original.reason);
      return { ...shown, confidence: undefined };
    });
  }

  disputeParts(item) {
    const { length } = disputesOf(item);
    if (!length) {
      const why = item.annotators.length
        ? "No link is in dispute"
        : "No annotator has gold here, so this is the proposal";
      return [element("b", {}, `${why}. Change what you like, and accept.`)];
    }
    const here = linksAt(item, this.options);
    const row = ({ annotators, links }, index) =>
      element(
        "button",
        {
          class: `option c${index % 7}`,
          "data-option": index,
          "aria-pressed": String(!here.some(isOpen) && sameLinks(here, links)),
        },
        element("span", { class: "badge" }, index + 1),
        element("span", {}, links.map((link) => this.describeVersion(item, link)).join("; ") || "no link"),
        element("small", {}, annotators.join(", ")),
      );
    const about = namesOf(
      item,
      linksInDispute(this.options).flatMap((link) => link.elements),
    );
    const news = this.at < currentOf(item).reopening?.new ? " (changed since the ruling)" : "";
    const title = element("b", {}, `Dispute ${this.at + 1} of ${length}: ${about}${news}`);
    const heading = element("div", { class: "heading" }, title, length > 1 && commandButton("dispute", "Next"));
    return [heading, ...this.options.map(row)];
  }

  describeVersion(item, link) {
    return describeLink(item, link) + (KIND_NAMES[link.kind] ? ` (${KIND_NAMES[link.kind]})` : "");
  }

  clickInside(target, adding) {
    const option = target.closest("[data-option]");
    if (option) this.act(() => this.choose(Number(option.dataset.option)));
    else super.clickInside(target, adding);
  }

  // The last choice makes the item gold, and turns the page.
  choose(index) {
    const { item } = this.session;
    if (!this.options[index]) throw new Refusal(`There is no version ${index + 1} to choose.`);
    const wasOpen = linksOf(item).some(isOpen);
    const links = [
      ...withoutAll(linksOf(item), linksAt(item, this.options)),
      ...this.options[index].links.map(settled),
    ];
    this.selection.clear();
    return wasOpen && this.canBeGold(links) ? this.session.accept(links) : this.session.edit(links);
  }

  moveToDispute(step) {
    const count = disputesOf(this.session.item).length;
    this.at = count && (this.at + step + count) % count;
    this.selection.clear();
    this.redraw();
  }

  reveal() {
    super.reveal();
    const [link] = this.linksInFocus;
    if (link) this.graph.reveal(link.elements[0]);
  }

  accept() {
    if (this.firstOpen() >= 0) throw new Refusal("Choose a version for each dispute first.");
    return super.accept();
  }
}
