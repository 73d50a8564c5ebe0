// Edits on an item's links. Each returns new links and changes nothing.

const DOUBTFUL_BELOW = 0.85;
const KIND_NAMES = { subgraph: "", implicit: "hidden subject", relation: "relation", reentrancy: "mention" };

const linkKey = (link) => JSON.stringify([link.kind, link.tokens, [...link.elements].sort(), link.spelling]);
const sameLinks = (one, other) => String(one.map(linkKey).sort()) === String(other.map(linkKey).sort());
const isOpen = (link) => link.confidence !== undefined; // nobody has decided it
const overlaps = (one, other) => one.some((member) => other.includes(member));
const union = (one, other) => [...new Set([...one, ...other])];
const withoutAll = (members, removed) => members.filter((member) => !removed.includes(member));
const ownLink = (kind, tokens, elements) => ({ kind, tokens: [...tokens].sort((a, b) => a - b), elements });
const isPlace = (kind) => kind === "subgraph" || kind === "implicit";

function naturalKind(item, id) {
  const node = item.nodes.find((candidate) => candidate.id === id);
  if (!node) return "relation";
  return node.kind === "mention" ? "reentrancy" : "subgraph";
}

// An element has one link of a kind, and a node is either spoken or hidden. Only subgraph links exclude each
// other on a token: a verb may also carry a hidden subject, or explain a mention.
function withLink(links, added) {
  const kept = links.flatMap((link) => {
    const competes = link.kind === added.kind || (isPlace(link.kind) && isPlace(added.kind));
    const elements = competes ? withoutAll(link.elements, added.elements) : link.elements;
    const sharesLayer = link.kind === "subgraph" && added.kind === "subgraph";
    const tokens = sharesLayer ? withoutAll(link.tokens, added.tokens) : link.tokens;
    if (elements.length === link.elements.length && tokens.length === link.tokens.length) return [link];
    return elements.length && tokens.length ? [ownLink(link.kind, tokens, elements)] : [];
  });
  return [...kept, added];
}

// Join the new link with those it touches, rather than replace them. A node taken alone leaves its fragment.
function withMerged(links, added) {
  const isTaken = (link) => !withoutAll(link.elements, added.elements).length;
  const touched = links.filter(
    (link) => link.kind === added.kind && (isTaken(link) || overlaps(link.tokens, added.tokens)),
  );
  const all = (part) => touched.reduce((members, link) => union(members, link[part]), added[part]);
  return withLink(links, ownLink(added.kind, all("tokens"), all("elements")));
}

function withoutElements(links, removed) {
  return links.flatMap((link) => {
    if (!overlaps(link.elements, removed)) return [link];
    const elements = withoutAll(link.elements, removed);
    return elements.length ? [ownLink(link.kind, link.tokens, elements)] : [];
  });
}

function withoutTokens(links, removed) {
  const touched = links.filter((link) => overlaps(link.tokens, removed));
  const main = touched.filter((link) => link.kind === "subgraph");
  return links.flatMap((link) => {
    if (!(main.length ? main : touched).includes(link)) return [link];
    const tokens = withoutAll(link.tokens, removed);
    return tokens.length ? [ownLink(link.kind, tokens, link.elements)] : [];
  });
}

// Add what the page shows: a number for each fragment, a letter for other links, a colour and a state.
function decorate(links, proposal, isGold) {
  const proposed = new Map(proposal.map((link) => [linkKey(link), link]));
  const sorted = [...links].sort(
    (a, b) => (a.kind !== "subgraph") - (b.kind !== "subgraph") || a.tokens[0] - b.tokens[0],
  );
  const fragments = links.filter((link) => link.kind === "subgraph").length;
  return sorted.map((link, index) => {
    const original = proposed.get(linkKey(link));
    const isDoubtful = original?.confidence < DOUBTFUL_BELOW;
    const state = !original ? "changed" : isGold ? "accepted" : isDoubtful ? "doubtful" : "proposed";
    const minor = index - fragments;
    const name =
      minor < 0 ? String(index + 1) : String.fromCharCode(97 + (minor % 26)).repeat(1 + Math.floor(minor / 26));
    return {
      ...link,
      source: link,
      state,
      isMinor: minor >= 0,
      look: `c${index % 10} ${state}`,
      badge: name + { proposed: "", doubtful: "?", accepted: "✓", changed: "✎" }[state],
      confidence: original?.confidence,
      reason: original ? original.reason : "Your link",
    };
  });
}
