// The parts of the page that only show state: the list of links, the hint and the bars.

const STATUS_NAMES = {
  todo: "To review",
  draft: "✎ Edited, not yet accepted",
  accepted: "✓ Accepted",
  changed: "✓ Accepted with changes",
  unseen: "✓ Accepted unseen",
  skipped: "Skipped",
  flagged: "⚑ Flagged",
};
const FILTER_NAMES = {
  all: "All",
  todo: "To review",
  accepted: "Accepted",
  changed: "Changed",
  skipped: "Skipped",
  flagged: "Flagged",
  unseen: "Accepted unseen",
  picked: "From a search",
};

const percent = (share) => `${Math.min(Math.floor(100 * share + 1e-9), 99)}%`;
const wordsOf = (item, tokens) =>
  tokens.map((token, at) => (at && tokens[at - 1] !== token - 1 ? "… " : "") + item.tokens[token].text).join(" ");
const namesOf = (item, ids) =>
  [...item.nodes, ...item.edges]
    .filter(({ id }) => ids.includes(id))
    .map(({ name }) => name)
    .join(" + ");
const describeLink = (item, link) => `${wordsOf(item, link.tokens)} ↔ ${namesOf(item, link.elements)}`;

const unlinkButton = (item, link) =>
  element("button", { "aria-label": `Unlink ${describeLink(item, link)}`, title: "Unlink", tabindex: -1 }, "✕");

function explainLink(link) {
  return [
    badge(link),
    ` ${link.reason ?? ""} `,
    link.confidence !== undefined && `(${percent(link.confidence)} sure) `,
  ];
}

function linkRows(item, links) {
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
  const isLoose = ({ id, kind }) =>
    kind !== "mention" &&
    !(item.lines && (kind === "constant" || id === "b0")) &&
    !links.some((link) => isPlace(link.kind) && link.elements.includes(id));
  const looseRow = ({ id, name }) =>
    element(
      "li",
      { class: "unaligned", "data-element": id },
      ["", "unaligned", name].map((text) => element("span", {}, text)),
    );
  const rows = links.map(row);
  const firstMinor = links.filter((link) => !link.isMinor).length;
  return [...rows.slice(0, firstMinor), ...item.nodes.filter(isLoose).map(looseRow), ...rows.slice(firstMinor)];
}

function penmanPieces(item, links) {
  return item.penman.map(([text, id]) => {
    const link = links.find((candidate) => candidate.elements.includes(id));
    return id
      ? element(
          "span",
          { class: `piece ${link ? `linked ${link.look}` : ""}`, "data-element": id },
          link && badge(link),
          text,
        )
      : text;
  });
}

function commandButton(command, label, pressed) {
  return element(
    "button",
    { "data-command": command, "aria-pressed": pressed },
    label,
    element("kbd", {}, keyName(command)),
  );
}

function hintParts(item, selection, explained, chosen, looseName) {
  const words = (...parts) => element("span", { class: "words" }, ...parts);
  const strong = (text) => element("b", {}, text);
  const button = commandButton;
  const { elements, tokens, isHiddenSubject } = selection;
  const why = chosen.length > 0 && element("div", { class: "why" }, explainLink(chosen[0]));
  if (elements.length && tokens.length) {
    return [words(strong(describeLink(item, selection))), button("link", "Link"), button("merge", "Add")];
  }
  if (elements.length) {
    const narrow = elements.length > 1 ? " Click again for one node." : " Shift adds to a link.";
    const next = isHiddenSubject ? ": click the verb whose ending carries it." : `: click or drag its words.${narrow}`;
    const canHide = isPlace(selection.kind) && elements.length === 1 && !item.lines;
    return [
      words(strong(namesOf(item, elements)), next, why),
      canHide && button("hide", "Hidden subject", String(isHiddenSubject)),
      button("unlink", "Unlink"),
    ];
  }
  if (tokens.length) {
    return [
      words(strong(wordsOf(item, tokens)), ": click its node. Shift adds to a link.", why),
      button("unlink", "Unlink"),
    ];
  }
  if (explained.length) {
    return [words(explained.flatMap(explainLink))];
  }
  if (looseName) return [words(strong(looseName), " has no link. Click it, then the words that express it.")];
  if (disputesOf(item).length) return [words("Press a version's number. To link by hand, click a node, then its words.")];
  return [
    words("Click a node, then its words.", item.proposal.length > 0 && " Point at a link to see why it is there."),
  ];
}

function scoreRows({ span, link }) {
  if (!span.gold && !span.pred) return [];
  const cell = (counts, name) => element("td", {}, (100 * counts[name]).toFixed(1));
  const row = (name, counts) =>
    element(
      "tr",
      { "data-metric": name },
      element("th", {}, `by ${name}`),
      ["precision", "recall", "f1"].map((n) => cell(counts, n)),
    );
  const heading = element(
    "tr",
    {},
    ["Proposals against gold", "P", "R", "F1"].map((text) => element("th", {}, text)),
  );
  return [heading, row("span", span), row("link", link)];
}

function filterCounts(progress) {
  const counts = { ...progress.counts, todo: progress.counts.all };
  for (const status of ["accepted", "changed", "unseen", "skipped", "flagged"]) {
    counts[status] ??= 0;
    counts.todo = Math.max(counts.todo - counts[status], 0);
  }
  return counts;
}

const legendSamples = (samples) =>
  Object.entries(samples).map(([look, text]) => element("span", { class: `sample ${look}` }, text));
