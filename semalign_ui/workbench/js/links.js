// Compare, edit and number an item's links. An edit returns new links and changes nothing.

/** @import { Link, LinkItem, LinkKind } from "./protocol.js" */
import { overlaps, union, without } from "./lists.js";

/**
 * How a link is drawn: its CSS classes and the text of its badge. Links other than subgraph links are minor.
 * @typedef {{ look: string, badge: string, isMinor?: boolean }} Style
 * @typedef {"proposed" | "doubtful" | "accepted" | "changed"} LinkState
 * @typedef {Link & Style & { source: Link, state: LinkState }} StyledLink
 */

export const DOUBTFUL_BELOW = 0.85;
export const STATE_SIGNS = { proposed: "", doubtful: "?", accepted: "✓", changed: "✎" };

/** Return a text that is the same for equal links, whatever their confidence and reason. @param {Link} link */
export const linkKey = (link) => JSON.stringify([link.kind, link.tokens, link.elements.toSorted(), link.spelling]);

/** Say whether nobody has decided this link yet. @param {Link} link */
export const isOpen = (link) => link.confidence !== undefined;

/** Say whether links of this kind give a node its words; a node has one such link. @param {LinkKind} kind */
export const alignsNode = (kind) => kind === "subgraph" || kind === "implicit";

/** @param {Link[]} one @param {Link[]} other */
export const sameLinks = (one, other) => sameKeys(one, other, linkKey);

/** Compare links together with their details and whether they are open. @param {Link[]} one @param {Link[]} other */
export const identicalLinks = (one, other) =>
  sameKeys(one, other, (link) => JSON.stringify([linkKey(link), isOpen(link), link.detail ?? ""]));

/** Say whether two links cannot both stand. @param {Link} one @param {Link} other */
export const competes = (one, other, { sharedTokens } = { sharedTokens: false }) =>
  (excludeOnElements(one, other) && overlaps(one.elements, other.elements)) ||
  (!sharedTokens && excludeOnTokens(one, other) && overlaps(one.tokens, other.tokens));

/** @param {LinkKind} kind @param {number[]} tokens @param {string[]} elements @returns {Link} */
export const newLink = (kind, tokens, elements) => ({ kind, tokens: tokens.toSorted((a, b) => a - b), elements });

/** @param {number[]} tokens */
export const gapCount = (tokens) => tokens.filter((token, at) => at > 0 && tokens[at - 1] !== token - 1).length;

/** @param {number[]} one @param {number[]} other */
export const sameTokens = (one, other) => one.length === other.length && one.every((token) => other.includes(token));

/** Return the kind of link that an element takes. @param {LinkItem} item @param {string} id @returns {LinkKind} */
export function defaultKind(item, id) {
  const node = item.nodes.find((candidate) => candidate.id === id);
  if (!node) return "relation";
  return node.kind === "mention" ? "reentrancy" : "subgraph";
}

/**
 * Add a link. It takes its elements, and the `taken` tokens, from those that it competes with.
 * @param {Link[]} links @param {Link} added @param {number[]} taken
 */
export function withLink(links, added, taken = added.tokens) {
  const kept = links.flatMap((link) => {
    if (!competes(link, { ...added, tokens: taken })) return [link];
    const elements = without(link.elements, added.elements);
    const tokens = excludeOnTokens(link, added) ? without(link.tokens, taken) : link.tokens;
    return elements.length && tokens.length ? [newLink(link.kind, tokens, elements)] : [];
  });
  return [...kept, added];
}

/**
 * Add a link, joined with those that it touches. A node that is taken alone leaves its fragment.
 * @param {Link[]} links @param {Link} added
 */
export function withMerged(links, added) {
  let { tokens, elements } = added;
  for (const link of links) {
    const isTouched = !without(link.elements, added.elements).length || overlaps(link.tokens, added.tokens);
    if (link.kind !== added.kind || !isTouched) continue;
    tokens = union(tokens, link.tokens);
    elements = union(elements, link.elements);
  }
  return withLink(links, newLink(added.kind, tokens, elements));
}

/** @param {Link[]} links @param {string[]} removed */
export function withoutElements(links, removed) {
  return links.flatMap((link) => {
    if (!overlaps(link.elements, removed)) return [link];
    const elements = without(link.elements, removed);
    return elements.length ? [newLink(link.kind, link.tokens, elements)] : [];
  });
}

/**
 * Take tokens out of their subgraph links or, if they have none, out of their other links.
 * @param {Link[]} links @param {number[]} removed
 */
export function withoutTokens(links, removed) {
  const touched = links.filter((link) => overlaps(link.tokens, removed));
  const subgraphs = touched.filter((link) => link.kind === "subgraph");
  return links.flatMap((link) => {
    if (!(subgraphs.length ? subgraphs : touched).includes(link)) return [link];
    const tokens = without(link.tokens, removed);
    return tokens.length ? [newLink(link.kind, tokens, link.elements)] : [];
  });
}

/**
 * Return the links in the sentence's order, each with a colour, a state and a badge.
 * Subgraph links come first and have numbers; the others have letters.
 * @template {Link} L
 * @param {L[]} links @param {Link[]} proposal @param {boolean} isGold @returns {(L & StyledLink)[]}
 */
export function styleLinks(links, proposal, isGold) {
  const proposed = new Map(proposal.map((link) => [linkKey(link), link]));
  const isMinor = (/** @type {Link} */ link) => link.kind !== "subgraph";
  const sorted = links.toSorted((a, b) => Number(isMinor(a)) - Number(isMinor(b)) || a.tokens[0] - b.tokens[0]);
  const firstMinor = sorted.findIndex(isMinor);
  return sorted.map((link, index) => {
    const original = proposed.get(linkKey(link));
    const isDoubtful = (original?.confidence ?? 1) < DOUBTFUL_BELOW;
    const state = !original ? "changed" : isGold ? "accepted" : isDoubtful ? "doubtful" : "proposed";
    return {
      ...link,
      source: link,
      state,
      isMinor: isMinor(link),
      look: `c${index % 10} ${state}`,
      badge: (isMinor(link) ? letter(index - firstMinor) : index + 1) + STATE_SIGNS[state],
      confidence: original?.confidence,
      reason: original ? original.reason : "Your link",
    };
  });
}

/** Count a to z, then aa to zz. @param {number} index */
const letter = (index) => String.fromCharCode(97 + (index % 26)).repeat(1 + Math.floor(index / 26));

/** @param {Link[]} one @param {Link[]} other @param {(link: Link) => string} key */
const sameKeys = (one, other, key) => String(one.map(key).sort()) === String(other.map(key).sort());

/**
 * An element has one link of each kind, and a node is either spoken or hidden.
 * @param {Link} one @param {Link} other
 */
const excludeOnElements = (one, other) => one.kind === other.kind || (alignsNode(one.kind) && alignsNode(other.kind));

/**
 * Unless the convention shares tokens, each has one subgraph link. It may also carry a hidden subject or a mention.
 * @param {Link} one @param {Link} other
 */
const excludeOnTokens = (one, other) => one.kind === "subgraph" && other.kind === "subgraph";
