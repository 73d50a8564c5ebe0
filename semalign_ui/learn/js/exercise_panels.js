// The parts of a lesson's page that only show state.

/** @import { Attributes } from "../../workbench/js/dom.js" */
/** @import { StyledLink } from "../../workbench/js/links.js" */
/** @import { Help, LessonProgress, ReplyMark, Step, Verdict } from "../../workbench/js/protocol.js" */
import { element, fill, find, findAll } from "../../workbench/js/dom.js";
import { unlinkButton } from "../../workbench/js/link_panels.js";
import { badge } from "../../workbench/js/sentence.js";
import { describeLink, KIND_NAMES, namesOf } from "../../workbench/js/wording.js";
import { VERDICT_LOOKS, VERDICT_SIGNS } from "./verdicts.js";

/** @typedef {StyledLink & { verdict?: Verdict, why?: string }} MarkedLink */

const STEP_STATES = {
  example: "example",
  open: "exercise",
  tried: "not yet right",
  solved: "solved",
  shown: "solution shown",
};

/**
 * Return an element with a lesson's text. The server makes the HTML from Markdown, without the lesson's own HTML.
 * @param {"div" | "span"} tag @param {Attributes} attributes @param {string} html
 */
export const prose = (tag, attributes, html) => Object.assign(element(tag, attributes), { innerHTML: html });

/** @param {Verdict} verdict */
const verdictTag = (verdict) =>
  element("b", { class: `verdict ${VERDICT_LOOKS[verdict]}` }, `${VERDICT_SIGNS[verdict]} ${verdict}`);

/** @param {LessonProgress["steps"]} steps @param {Step} current */
export function stepButtons(steps, current) {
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

/**
 * List the links, the wrong and missing ones first.
 * @param {Step} item @param {MarkedLink[]} links @param {boolean} isEditable
 */
export function markedRows(item, links, isEditable) {
  /** @param {MarkedLink} link @param {number} index */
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
  const needsWork = (/** @type {number} */ index) => Number(["wrong", "missing"].includes(links[index].verdict ?? ""));
  return [...links.keys()].sort((a, b) => needsWork(b) - needsWork(a)).map((index) => row(links[index], index));
}

/** @param {Step["questions"][number]} question @param {number} index */
export function questionForm({ ask, choices }, index) {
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

/** @param {HTMLElement} form @param {string} reply @param {ReplyMark | null} mark @param {boolean} isEditable */
export function paintQuestion(form, reply, mark, isEditable) {
  for (const button of findAll(form, "button")) button.ariaPressed = String(button.dataset.choice === reply);
  const input = form.querySelector("input");
  if (input && input.value.trim() !== reply) input.value = reply;
  if (input) input.readOnly = !isEditable;
  fill(
    find(form, ".explanation"),
    mark && [mark.verdict && verdictTag(mark.verdict), " ", prose("span", {}, mark.why)],
  );
}

/** @param {Help} help */
export const hintBoxes = ({ hints, hintCount }) =>
  hints.map((hint, at) =>
    element(
      "p",
      { class: "given-hint" },
      element("b", {}, `Hint ${at + 1} of ${hintCount}. `),
      prose("span", {}, hint),
    ),
  );

/** Count the verdicts, as in "2 right, 1 missing". @param {(Verdict | undefined)[]} verdicts */
export function tally(verdicts) {
  const counts = Object.keys(VERDICT_SIGNS).map((name) => [verdicts.filter((one) => one === name).length, name]);
  return counts
    .filter(([count]) => count)
    .map((parts) => parts.join(" "))
    .join(", ");
}
