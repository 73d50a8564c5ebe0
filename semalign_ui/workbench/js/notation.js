// Links as files write them, and nodes' addresses on the drawing.

const inWrittenOrder = (item, link) => item.nodes.map(({ id }) => id).filter((id) => link.elements.includes(id));

const NOTATIONS = {
  jamr(item, link, addresses) {
    const fragment = inWrittenOrder(item, link).map((id) => addresses[id]);
    const starts = link.tokens.filter((token) => !link.tokens.includes(token - 1));
    const ends = link.tokens.filter((token) => !link.tokens.includes(token + 1));
    return starts.map((start, at) => `${start}-${ends[at] + 1}|${fragment.join("+")}`).join(" ");
  },
  isi: (item, link, addresses) =>
    link.tokens.flatMap((token) => inWrittenOrder(item, link).map((id) => `${token}-${addresses[id]}`)).join(" "),
};

function notationLine(name, item, links, addresses) {
  const written = (link, index) =>
    link.kind === "subgraph" &&
    link.tokens.length > 0 && [
      element(
        "span",
        { class: `piece linked ${link.look}`, "data-link": index },
        NOTATIONS[name](item, link, addresses),
      ),
      " ",
    ];
  return element("div", { class: "notation" }, element("b", {}, `${name.toUpperCase()} `), links.map(written));
}

function markAddresses(graph, item, addresses) {
  for (const { id } of item.nodes.filter((node) => addresses[node.id])) {
    const { box } = graph.shapes.get(id);
    const place = { class: "address", x: box.x + box.width / 2, y: box.y + box.height + 3 };
    graph.svg.firstElementChild.append(element("text", place, addresses[id]));
  }
}
