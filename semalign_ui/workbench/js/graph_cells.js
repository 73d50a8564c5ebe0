// What a drawing writes for each node of a scene, folded and measured. All sizes are pixels at the smallest scale.

/** @import { Part, Scene } from "./scene.js" */

/**
 * A piece of text in a node. `x` counts from the node's left edge.
 * @typedef {{ text: string, kind: keyof typeof FONT_SIZES, x: number, width: number }} Run
 *
 * One node's outline, with the parts that are folded into it. `x` counts from its cell's first chip.
 * @typedef {{ part: Part, runs: Run[], folded: Part[], x: number, width: number }} Chip
 *
 * What a layout places: a role, then a node, then any strings of its name. `width` is that of the chips alone.
 * @typedef {{ part: Part, role: Run | null, roleWidth: number, chips: Chip[], width: number, children: Cell[] }} Cell
 *
 * @typedef {object} Wording
 * @property {"nothing" | "attributes" | "tersely"} folds The last leaves out details such as `:aspect`.
 * @property {Set<string>} opened Elements that have a link of their own, and so are not folded.
 * @property {Map<string, number>} extraRoom For the badges after an element's first, in pixels.
 * @property {Record<string, string>} labels Texts that replace those of nodes.
 * @property {Record<string, string>} notes Texts that follow those of nodes.
 * @property {boolean} [prefersArrows] Lessons speak of arrows, so they get ranks whenever those fit.
 * @property {string} font
 * @property {"drawing" | "outline" | "paper"} view
 */

export const FONT_SIZES = {
  label: 13,
  string: 13,
  mention: 12,
  value: 11,
  variable: 11,
  role: 11,
  note: 11,
  badge: 11,
};
export const NODE_HEIGHT = 19;
/** How far a badge of three characters reaches past its node or role. */
export const BADGE_ROOM = 21;
const PADDING = 5;
const LONGEST_TEXT = 40;
/** Control characters, and those that would override the direction of the text around them. */
const UNPRINTABLE = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

/** @type {Map<string, number>} */
const widths = new Map();
/** @type {CanvasRenderingContext2D | undefined} */
let ruler;

/** Forget what was measured; a font has arrived. */
export const forgetWidths = () => widths.clear();

/** @param {string} text @param {Run["kind"]} kind @param {string} font @returns {Run} */
export function measured(text, kind, font) {
  const characters = [...text.replace(UNPRINTABLE, " ")];
  const shown =
    characters.length > LONGEST_TEXT ? `${characters.slice(0, LONGEST_TEXT - 1).join("")}…` : characters.join("");
  const style = `${kind === "badge" || kind === "note" ? 700 : 400} ${FONT_SIZES[kind]}px ${font}`;
  let width = widths.get(style + shown);
  if (width === undefined) {
    ruler ??= /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
    ruler.font = style;
    width = Math.ceil(ruler.measureText(shown).width);
    widths.set(style + shown, width);
  }
  return { text: shown, kind, x: 0, width };
}

/** Return the element that stands for each role and folded node when it is not drawn itself. @param {Scene} scene */
export function hostsOf(scene) {
  /** @type {Map<string, string>} */
  const hosts = new Map();
  for (const { id, edge, parent, isFolded, refers, roleKind } of scene) {
    if (edge) hosts.set(edge, roleKind === "member" && refers ? refers : id);
    if (isFolded && parent) hosts.set(id, parent);
  }
  return hosts;
}

/** Return the root's cell. @param {Scene} scene @param {Wording} wording @returns {Cell} */
export function cellsOf(scene, { folds, opened, extraRoom, labels, notes, font, view }) {
  const isDrg = scene[0].kind === "box";
  const childrenOf = Map.groupBy(scene, (part) => part.parent);
  const tagged = taggedConcepts(scene, view);
  const isRoleOpened = (/** @type {Part} */ part) => opened.has(part.edge ?? "");
  const isTucked = (/** @type {Part} */ part) => folds !== "nothing" && !isRoleOpened(part);

  /** @param {Part} part */
  function writesRole(part) {
    if (!part.role || isRoleOpened(part)) return Boolean(part.role);
    if (part.roleKind === "member" || (part.kind === "box" && view !== "paper")) return false;
    return part.roleKind !== "name" || !isTucked(part);
  }

  /** @param {Part} part @param {Part[]} folded @returns {Chip} */
  function chip(part, folded) {
    const boxTitle = view === "paper" ? "" : (!writesRole(part) && part.role) || part.text;
    const text = labels[part.id] ?? (part.kind === "box" ? boxTitle : part.text);
    const concept = part.refers ?? part.id;
    /** @type {[string | false | undefined, Run["kind"]][]} */
    const texts = [
      ...foldedTexts(folded, isDrg, folds === "tersely"),
      [tagged.has(concept) && concept, "variable"],
      [notes[part.id], "note"],
    ];
    const runs = [
      part.refers ? measured(`= ${text}`, "mention", font) : measured(text, "label", font),
      ...texts.flatMap(([written, kind]) => (written ? measured(written, kind, font) : [])),
    ];
    const written = lineUp(runs, PADDING);
    const width = Math.max(written + 2 * PADDING, text ? 20 : 34);
    for (const run of runs) run.x += (width - written) / 2;
    return { part, runs, folded, x: 0, width: width + (extraRoom.get(part.id) ?? 0) };
  }

  /** @param {Part} part @returns {Cell} */
  function cell(part) {
    const below = childrenOf.get(part.id) ?? [];
    // A name's strings unfold together, or they would lose their order.
    const isNameOpened = below.some(({ id, roleKind }) => roleKind === "string" && opened.has(id));
    const isOpened = (/** @type {Part} */ { id, roleKind }) => (roleKind === "string" ? isNameOpened : opened.has(id));
    const {
      folded = [],
      strings = [],
      children = [],
    } = Object.groupBy(below, (child) => {
      if (child.roleKind === "member" && child.refers && view !== "paper" && !isRoleOpened(child)) return "unwritten";
      if (child.isFolded && isTucked(child) && !isOpened(child)) return "folded";
      return child.roleKind === "string" && child.kind === "constant" && isTucked(child) ? "strings" : "children";
    });
    const chips = [chip(part, folded), ...strings.map((string) => chip(string, []))];
    const role = writesRole(part) ? measured(part.role ?? "", "role", font) : null;
    const roleWidth = role
      ? role.width + 6 + (isRoleOpened(part) ? BADGE_ROOM + (extraRoom.get(part.edge ?? "") ?? 0) : 0)
      : 0;
    return { part, role, roleWidth, chips, width: lineUp(chips, BADGE_ROOM + 1), children: children.map(cell) };
  }

  return cell(scene[0]);
}

/**
 * Return what a node says of the constants that are folded into it: a name in one piece, then the values.
 * @param {Part[]} folded @param {boolean} isDrg @param {boolean} isTerse @returns {[string, Run["kind"]][]}
 */
function foldedTexts(folded, isDrg, isTerse) {
  const unquoted = (/** @type {Part} */ { text }) => text.replace(/^"(.+)"$/s, "$1");
  const {
    string = [],
    unsaid = [],
    values = [],
  } = Object.groupBy(folded, ({ roleKind }) => {
    if (roleKind === "string") return "string";
    return isTerse && roleKind === "detail" ? "unsaid" : "values";
  });
  const said = values.map((part) => {
    if (part.role === ":wiki") return part.role; // its value mostly repeats the name
    const speaksForItself = !isDrg && /^[^"]*\p{L}{2}/u.test(part.text); // plural, 1st
    return speaksForItself ? part.text : `${part.role} ${unquoted(part)}`;
  });
  return [
    [string.length ? `"${string.map(unquoted).join(" ")}"` : "", "string"],
    ...said.map((text, at) => /** @type {[string, "value"]} */ ([at < said.length - 1 ? `${text},` : text, "value"])),
    [unsaid.length ? "…" : "", "value"],
  ];
}

/**
 * Return the concepts whose variable is written: those that a mention could not otherwise be told to mean.
 * @param {Scene} scene @param {Wording["view"]} view
 */
function taggedConcepts(scene, view) {
  const concepts = scene.filter(({ kind }) => kind === "concept" || kind === "box");
  const namesakes = Map.groupBy(concepts, ({ text }) => text);
  const mentions = view === "paper" ? [] : scene.filter(({ refers, roleKind }) => refers && roleKind !== "member");
  return new Set(mentions.filter(({ text }) => namesakes.get(text)?.length !== 1).map(({ refers }) => refers));
}

/**
 * Set things side by side, and return their width.
 * @param {{ x: number, width: number }[]} things @param {number} gap
 */
function lineUp(things, gap) {
  let x = 0;
  for (const thing of things) {
    thing.x = x;
    x += thing.width + gap;
  }
  return x - gap;
}
