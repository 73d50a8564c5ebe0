// The parts of the link bench that only show state: the list of links, the PENMAN text, the hint and the scores.

/** @import { Children } from "./dom.js" */
/** @import { StyledLink } from "./links.js" */
/** @import { Link, LinkItem, LinkScores, Score } from "./protocol.js" */
/** @import { Selection } from "./selection.js" */
import { commandButton } from "./commands.js";
import { element } from "./dom.js";
import { alignsNode } from "./links.js";
import { badge } from "./sentence.js";
import { disputesOf } from "./session.js";
import { describeLink, KIND_NAMES, namesOf, wordsOf } from "./wording.js";

/** @param {number} share */
const percent = (share) => `${Math.min(Math.floor(100 * share + 1e-9), 99)}%`;

/** @param {LinkItem} item @param {Link} link */
export const unlinkButton = (item, link) =>
  element("button", { "aria-label": `Unlink ${describeLink(item, link)}`, title: "Unlink", tabindex: -1 }, "✕");

/** @param {StyledLink} link */
function explainLink(link) {
  return [
    badge(link),
    ` ${link.reason ?? ""} `,
    link.confidence !== undefined && `(${percent(link.confidence)} sure) `,
  ];
}

/**
 * List the subgraph links, the unaligned nodes and then the other links.
 * @param {LinkItem} item @param {StyledLink[]} links
 */
export function linkRows(item, links) {
  /** @param {StyledLink} link @param {number} index */
  const row = (link, index) =>
    element(
      "li",
      { class: link.look, "data-link": index },
      element("span", {}, badge(link)),
      element("span", {}, wordsOf(item, link.tokens)),
      element("span", {}, namesOf(item, link.elements), " ", element("small", {}, KIND_NAMES[link.kind])),
      element("span", { class: "sure" }, link.confidence === undefined ? "" : percent(link.confidence)),
      unlinkButton(item, link),
    );
  const unaligned = item.nodes.filter(
    ({ id, kind }) =>
      kind !== "mention" &&
      !(item.lines && (kind === "constant" || id === "b0")) &&
      !links.some((link) => alignsNode(link.kind) && link.elements.includes(id)),
  );
  const unalignedRows = unaligned.map(({ id, name }) =>
    element(
      "li",
      { class: "unaligned", "data-element": id },
      ["", "unaligned", name].map((text) => element("span", {}, text)),
    ),
  );
  const rows = links.map(row);
  const firstMinor = links.filter((link) => !link.isMinor).length;
  return [...rows.slice(0, firstMinor), ...unalignedRows, ...rows.slice(firstMinor)];
}

/** @param {LinkItem} item @param {StyledLink[]} links */
export function penmanPieces(item, links) {
  return item.penman.map(([text, id]) => {
    if (!id) return text;
    const link = links.find((candidate) => candidate.elements.includes(id));
    const look = link ? `linked ${link.look}` : "";
    return element("span", { class: `piece ${look}`, "data-element": id }, link && badge(link), text);
  });
}

/**
 * Return what to do next with the selection or, without one, why the links under the pointer are there.
 * @param {LinkItem} item @param {Selection} selection
 * @param {StyledLink[]} pointed @param {StyledLink[]} chosen @param {string | undefined} pointedElement
 */
export function hintParts(item, selection, pointed, chosen, pointedElement) {
  const words = (/** @type {Children} */ ...parts) => element("span", { class: "words" }, ...parts);
  const strong = (/** @type {string} */ text) => element("b", {}, text);
  const { elements, tokens, isHiddenSubject } = selection;
  const why = chosen.length > 0 && element("div", { class: "why" }, explainLink(chosen[0]));
  if (elements.length && tokens.length) {
    return [words(strong(describeLink(item, selection))), commandButton("link", "Link"), commandButton("merge", "Add")];
  }
  if (elements.length) {
    const narrow = elements.length > 1 ? " Click again for one node." : " Shift adds to a link.";
    const next = isHiddenSubject ? ": click the verb whose ending carries it." : `: click or drag its words.${narrow}`;
    const canHide = alignsNode(selection.kind) && elements.length === 1 && !item.lines;
    return [
      words(strong(namesOf(item, elements)), next, why),
      ...(canHide ? [commandButton("hide", "Hidden subject", isHiddenSubject)] : []),
      commandButton("unlink", "Unlink"),
    ];
  }
  if (tokens.length) {
    return [
      words(strong(wordsOf(item, tokens)), ": click its node. Shift adds to a link.", why),
      commandButton("unlink", "Unlink"),
    ];
  }
  if (pointed.length) {
    return [words(pointed.flatMap(explainLink))];
  }
  const name = pointedElement && namesOf(item, [pointedElement]);
  if (name) return [words(strong(name), " has no link. Click it, then the words that express it.")];
  if (disputesOf(item).length)
    return [words("Press a version's number. To link by hand, click a node, then its words.")];
  return [
    words("Click a node, then its words.", item.proposal.length > 0 && " Point at a link to see why it is there."),
  ];
}

/** Return the rows of the table that scores the proposals against gold. @param {LinkScores} scores */
export function scoreRows({ span, link }) {
  if (!span.gold && !span.pred) return [];
  /** @param {string} name @param {Score} score */
  const row = (name, { precision, recall, f1 }) => {
    const cells = [precision, recall, f1].map((share) => element("td", {}, (100 * share).toFixed(1)));
    return element("tr", { "data-metric": name }, element("th", {}, `by ${name}`), cells);
  };
  const headings = ["Proposals against gold", "P", "R", "F1"].map((text) => element("th", {}, text));
  return [element("tr", {}, headings), row("span", span), row("link", link)];
}
