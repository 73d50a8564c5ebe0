// Links as files write them.

/** @import { Style } from "../../workbench/js/links.js" */
/** @import { Link, LinkItem, Notation } from "../../workbench/js/protocol.js" */
import { element } from "../../workbench/js/dom.js";

/**
 * Each notation writes a link from its tokens and its nodes' addresses.
 * @type {Record<Notation, (tokens: number[], nodes: string[]) => string[]>}
 */
const NOTATIONS = {
  jamr(tokens, nodes) {
    const starts = tokens.filter((token) => !tokens.includes(token - 1));
    const ends = tokens.filter((token) => !tokens.includes(token + 1));
    return starts.map((start, at) => `${start}-${ends[at] + 1}|${nodes.join("+")}`);
  },
  isi: (tokens, nodes) => tokens.flatMap((token) => nodes.map((node) => `${token}-${node}`)),
};

/**
 * Return a line with the subgraph links in a notation.
 * @param {Notation} name @param {LinkItem} item
 * @param {(Link & Style)[]} links @param {Record<string, string>} addresses
 */
export function notationLine(name, item, links, addresses) {
  const pieces = links.map(({ kind, tokens, elements, look }, index) => {
    if (kind !== "subgraph" || !tokens.length) return null;
    const nodes = item.nodes.filter(({ id }) => elements.includes(id)).map(({ id }) => addresses[id]);
    const written = NOTATIONS[name](tokens, nodes).join(" ");
    return [element("span", { class: `piece linked ${look}`, "data-link": index }, written), " "];
  });
  return element("div", { class: "notation" }, element("b", {}, `${name.toUpperCase()} `), pieces);
}
