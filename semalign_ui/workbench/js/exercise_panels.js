// The parts of a lesson's page that only show state.

const VERDICT_SIGNS = { right: "✓", wrong: "✗", missing: "?" };
const VERDICT_LOOKS = { right: "c2 accepted", wrong: "c5 changed", missing: "c7 doubtful" };
const UNMARKED_COLOURS = [0, 3, 4, 6, 8, 9]; // neither green, red nor amber, which say right, wrong and missing
const STEP_STATES = {
  example: "example",
  open: "exercise",
  tried: "not yet right",
  solved: "solved",
  shown: "solution shown",
};

// The server makes this HTML from Markdown, with the lesson's own HTML, links and images turned off.
const prose = (tag, attributes, html) => Object.assign(element(tag, attributes), { innerHTML: html });
const verdictTag = (verdict) =>
  element("b", { class: `verdict ${VERDICT_LOOKS[verdict]}` }, `${VERDICT_SIGNS[verdict]} ${verdict}`);

function stepButtons(steps, current) {
  return steps.map(({ id, title, state }, index) =>
    element(
      "button",
      {
        class: `step ${state}`,
        "data-step": id,
        "aria-current": id === current.id && "step",
        title: `${title} (${STEP_STATES[state]})`,
      },
      state === "example" ? "Read" : index + 1 - steps.slice(0, index).filter((one) => one.state === "example").length,
      state === "solved" && " ✓",
    ),
  );
}

function markedRows(item, links, isEditable) {
  const row = (link, index) =>
    element(
      "li",
      { class: link.look, "data-link": index, "data-verdict": link.verdict },
      element("span", {}, badge(link)),
      element(
        "span",
        {},
        link.tokens.length ? describeLink(item, link) : namesOf(item, link.elements),
        " ",
        element("small", {}, KIND_NAMES[link.kind]),
      ),
      element("span", {}, link.verdict && verdictTag(link.verdict)),
      isEditable && link.tokens.length > 0 && unlinkButton(item, link),
      link.why && prose("div", { class: "explanation" }, link.why),
    );
  const needsWork = (index) => ["wrong", "missing"].includes(links[index].verdict);
  return [...links.keys()].sort((a, b) => needsWork(b) - needsWork(a)).map((index) => row(links[index], index));
}

function questionForm({ ask, choices }, index) {
  const field = choices.length
    ? choices.map((choice) => element("button", { "data-choice": choice }, choice))
    : element("input", { maxlength: 100, autocomplete: "off", spellcheck: "false", "aria-labelledby": `ask-${index}` });
  return element(
    "div",
    { class: "question", "data-question": index },
    prose("div", { id: `ask-${index}`, class: "ask" }, ask),
    element("div", { class: "reply" }, field),
    element("div", { class: "explanation" }),
  );
}

function paintQuestion(form, reply, mark, isEditable) {
  for (const button of form.querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.dataset.choice === reply));
  }
  const input = form.querySelector("input");
  if (input && input.value.trim() !== reply) input.value = reply;
  if (input) input.readOnly = !isEditable;
  const parts = mark ? [mark.verdict && verdictTag(mark.verdict), " ", prose("span", {}, mark.why)] : [];
  form.querySelector(".explanation").replaceChildren(...parts.filter(Boolean));
}

const hintBoxes = ({ hints, hintCount }) =>
  hints.map((hint, at) =>
    element(
      "p",
      { class: "given-hint" },
      element("b", {}, `Hint ${at + 1} of ${hintCount}. `),
      prose("span", {}, hint),
    ),
  );

function tally(verdicts) {
  const counts = Object.keys(VERDICT_SIGNS).map((name) => [verdicts.filter((one) => one === name).length, name]);
  return counts
    .filter(([count]) => count)
    .map((parts) => parts.join(" "))
    .join(", ");
}
