// The parts of the names bench that only show state: a card for each name, and the running scores.

const FAULTS = [
  "dislocation",
  "characters left out",
  "characters taken in",
  "nationality",
  "empty",
  "not in the sentence",
];
const RISKY_FROM = 0.15;
const ROUNDING = 1e-9; // as in store/names/review.py

// A risk is rounded down, so that "Accept all below 20%" takes just the rows that show less than 20%.
function riskText(risk) {
  const shown = Math.floor(100 * (risk + ROUNDING));
  return shown < 1 ? "<1%" : `${shown}%`;
}

const chinese = (text, attributes = {}) => element("span", { lang: "zh", ...attributes }, text);

function nameCard(name, index, isActive, alternatives, asksFault) {
  const { english, spelling, risk, state, look, fault, reasons } = name;
  const standing = { changed: "✎ your choice", accepted: "✓", open: "" }[state] ?? `risk ${riskText(risk)}`;
  const heading = element(
    "div",
    { class: "heading" },
    element("b", {}, english),
    "→",
    spelling
      ? chinese(spelling, { class: "spelling" })
      : element("i", {}, name.isDisputed ? "disputed" : "no spelling yet"),
    spelling === english && element("small", {}, "kept in English"),
    element("span", { class: "spring" }),
    element("span", { class: `risk ${state}` }, standing),
  );
  const why =
    reasons.length > 0 &&
    element(
      "ul",
      { class: "why" },
      reasons.map((reason) => element("li", {}, reason)),
    );
  const option = ({ spelling: offered, source }, at) =>
    element(
      "button",
      {
        "data-alternative": at,
        "aria-pressed": String(offered === spelling && state !== "proposed" && state !== "doubtful"),
      },
      element("kbd", {}, at + 1),
      chinese(offered),
      source && element("small", {}, source),
    );
  const faultButton = (kind) => element("button", { "data-fault": kind, "aria-pressed": String(kind === fault) }, kind);
  const tools = [
    element("div", { class: "alternatives" }, alternatives.map(option)),
    element(
      "div",
      { class: "tools" },
      commandButton("english", "Keep the English"),
      commandButton("type", "Type"),
      element("span", { class: "quiet" }, "or drag over the characters"),
    ),
    asksFault &&
      element(
        "div",
        { class: "faults" },
        element("span", { class: "quiet" }, "Error ", element("kbd", {}, "X")),
        FAULTS.map(faultButton),
      ),
  ];
  return element(
    "div",
    { class: `name ${look} ${isActive ? "active" : ""}`, "data-name": index },
    heading,
    why,
    isActive && tools,
  );
}

// The queue and "Accept all below" go by the row's risk, which is more than any one name's.
function rowRisk(names) {
  const open = names.filter(({ state }) => state === "proposed" || state === "doubtful");
  const risk = 1 - open.reduce((right, name) => right * (1 - name.risk), 1);
  return open.length > 1 ? [element("p", { id: "row-risk" }, `Risk that any name is wrong: ${riskText(risk)}`)] : [];
}

function nameScoreRows({ counts, scores: { name, smatch2, faults } }) {
  if (!name.gold) return [];
  const share = (number) => (100 * number).toFixed(1);
  const errors = Object.entries(faults).map(([kind, count]) => `${kind}: ${counted(count)}`);
  const figures = {
    reviewed: ["Rows reviewed", counted((counts.accepted ?? 0) + (counts.changed ?? 0))],
    errors: ["Errors", counted(name.gold - name.matched)],
    name: ["Names right", share(name.recall)],
    smatch2: ["Smatch2", share(smatch2.f1)],
  };
  const cells = (tag, part) =>
    Object.entries(figures).map(([key, figure]) => element(tag, { "data-figure": key }, figure[part]));
  const byType = element("td", { colspan: 4, id: "faults", title: errors.join(", ") }, errors.join(" · "));
  return [cells("th", 0), cells("td", 1), errors.length > 0 && [byType]]
    .filter(Boolean)
    .map((row) => element("tr", {}, row));
}
