// The bench on which a lead rules on disputed links. All annotators' versions are on the graph at once.
// A link is open until a version has been chosen for its dispute, or the lead has linked its nodes by hand.

/** @import { LinkState, StyledLink } from "./links.js" */
/** @import { Dispute, Link, LinkItem, Setting } from "./protocol.js" */
import { commandButton } from "./commands.js";
import { element, fill, nearestData } from "./dom.js";
import { LinkBench } from "./link_bench.js";
import { competes, identicalLinks, isOpen, linkKey, sameLinks, styleLinks } from "./links.js";
import { without } from "./lists.js";
import { currentOf, disputesOf, linksOf } from "./session.js";
import { KIND_NAMES, namesOf, Refusal } from "./wording.js";
import { mounting } from "./workbench.js";

const VERSION_COLOURS = 7;

export class DisputeBench extends LinkBench {
  /** @override */
  isSameEdit = identicalLinks;
  /** The index of the dispute on show. */
  #at = 0;
  /** @type {{ disputes: Dispute[], openCount: number } | null} */
  #painted = null;

  /** @param {HTMLElement} root @param {Setting} setting */
  constructor(root, setting) {
    super(root, setting, ["corpus", "disputes"]);
  }

  /** The versions of the dispute on show. */
  get #versions() {
    return disputesOf(this.session.item)[this.#at] ?? [];
  }

  /** @override */
  get legend() {
    return { proposed: "agreed", doubtful: "? disputed", accepted: "✓ chosen", changed: "✎ your own" };
  }

  /** The links of the version under the pointer, or else those of the dispute. @override */
  get linksInFocus() {
    const pointed = this.#versions[Number(this.hovered?.option)]?.links.map(linkKey);
    if (pointed) return this.links.filter((link) => pointed.includes(linkKey(link)));
    if (this.selection.elements.length || this.hovered) return [];
    const here = linksAt(this.session.item, this.#versions);
    return this.links.filter((link) => here.includes(link.source));
  }

  /** @override @param {Link[]} links */
  canBeGold(links) {
    return !links.some(isOpen);
  }

  /** @override */
  show() {
    super.show();
    this.#at = 0;
    this.#painted = null;
  }

  /** Draw the item, and move to the first open dispute after each choice. @override */
  paint() {
    const { item } = this.session;
    const [disputes, openCount] = [disputesOf(item), linksOf(item).filter(isOpen).length];
    if (this.#painted?.disputes !== disputes || this.#painted.openCount !== openCount) {
      const first = firstOpenDispute(item);
      this.#at = first >= 0 ? first : disputes[this.#at] ? this.#at : 0;
    }
    this.#painted = { disputes, openCount };
    super.paint();
    fill(this.part("dispute"), disputes.length ? this.#disputePanel() : noDispute(item));
  }

  /** Return the links with agreed ones plain, and each disputed one marked with its version's number. @override */
  styled() {
    const { item } = this.session;
    const proposed = new Map(item.proposal.map((link) => [linkKey(link), link]));
    return styleLinks(linksOf(item), item.proposal, false).map((link) => {
      /** @type {(state: LinkState, colour: number, badge: string, reason?: string) => StyledLink} */
      const as = (state, colour, badge, reason) => {
        return { ...link, state, look: `c${colour} ${state}`, badge, reason, confidence: undefined };
      };
      const original = proposed.get(linkKey(link));
      if (isOpen(link.source)) {
        const number = this.#versions.findIndex(({ links }) => links.map(linkKey).includes(linkKey(link)));
        const reason = `As ${link.source.reason} had it`;
        if (number < 0) return as("doubtful", VERSION_COLOURS, "?", reason);
        return as("doubtful", number % VERSION_COLOURS, String(number + 1), reason);
      }
      if (!original) return as("changed", 6, "✎", "Your link");
      if (isOpen(original)) return as("accepted", 2, "✓", `Chosen; as ${original.reason} had it`);
      return as("proposed", 9, "", original.reason);
    });
  }

  /** @override */
  reveal() {
    super.reveal();
    const [link] = this.linksInFocus;
    if (link) this.bringIntoView([link]);
  }

  /** @override @param {HTMLElement} target @param {boolean} adding */
  clickInside(target, adding) {
    const option = nearestData(target, "option");
    if (option) this.act(() => this.choose(Number(option)));
    else super.clickInside(target, adding);
  }

  /** Settle the dispute on show. The last choice makes the item gold and turns the page. @param {number} index */
  choose(index) {
    const { item } = this.session;
    const version = this.#versions[index];
    if (!version) throw new Refusal(`There is no version ${index + 1} to choose.`);
    const wasOpen = linksOf(item).some(isOpen);
    const chosen = version.links.map(({ confidence, reason, ...link }) => link);
    const links = [...without(linksOf(item), linksAt(item, this.#versions)), ...chosen];
    this.selection.clear();
    return wasOpen && this.canBeGold(links) ? this.session.accept(links) : this.session.edit(links);
  }

  /** @param {number} step */
  moveToDispute(step) {
    const count = disputesOf(this.session.item).length;
    this.#at = count && (this.#at + step + count) % count;
    this.selection.clear();
    this.redraw();
  }

  /** @override */
  accept() {
    if (firstOpenDispute(this.session.item) >= 0) throw new Refusal("Choose a version for each dispute first.");
    return super.accept();
  }

  #disputePanel() {
    const { item } = this.session;
    const { length } = disputesOf(item);
    const here = linksAt(item, this.#versions);
    const describe = (/** @type {Link} */ link) =>
      this.describeLink(link) + (KIND_NAMES[link.kind] ? ` (${KIND_NAMES[link.kind]})` : "");
    const buttons = this.#versions.map(({ annotators, links }, index) => {
      const isChosen = !here.some(isOpen) && sameLinks(here, links);
      return element(
        "button",
        { class: `option c${index % VERSION_COLOURS}`, "data-option": index, "aria-pressed": String(isChosen) },
        element("span", { class: "badge" }, index + 1),
        element("span", {}, links.map(describe).join("; ") || "no link"),
        element("small", {}, annotators.join(", ")),
      );
    });
    const elements = linksIn(this.#versions).flatMap((link) => link.elements);
    const news = this.#at < (currentOf(item).reopening?.new ?? 0) ? " (changed since the ruling)" : "";
    const title = element("b", {}, `Dispute ${this.#at + 1} of ${length}: ${namesOf(item, elements)}${news}`);
    return [element("div", { class: "heading" }, title, length > 1 && commandButton("dispute", "Next")), buttons];
  }
}

/** @param {Dispute} dispute */
const linksIn = (dispute) => dispute.flatMap((version) => version.links);

/** Return the links that now stand where a dispute is. @param {LinkItem} item @param {Dispute} dispute */
function linksAt(item, dispute) {
  const disputed = linksIn(dispute);
  const agreed = without(item.proposal.filter((link) => !isOpen(link)).map(linkKey), disputed.map(linkKey));
  const isDisputed = (/** @type {Link} */ link) => disputed.some((one) => competes(link, one, item.convention));
  return linksOf(item).filter((link) => !agreed.includes(linkKey(link)) && isDisputed(link));
}

/** @param {LinkItem} item */
const firstOpenDispute = (item) => disputesOf(item).findIndex((dispute) => linksAt(item, dispute).some(isOpen));

/** @param {LinkItem} item */
function noDispute({ annotators }) {
  const why = annotators.length ? "No link is in dispute" : "No annotator has gold here, so this is the proposal";
  return element("b", {}, `${why}. Change what you like, and accept.`);
}

export default mounting(DisputeBench);
