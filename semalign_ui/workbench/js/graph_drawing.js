// Choose the layout that reads best in a pane, and write it as SVG.

/** @import { Cell, Chip, Run, Wording } from "./graph_cells.js" */
/** @import { Manner } from "./graph_rows.js" */
/** @import { Part, Scene } from "./scene.js" */
import { svgElement } from "./dom.js";
import { cellsOf, FONT_SIZES, measured, NODE_HEIGHT } from "./graph_cells.js";
import { rankLayout } from "./graph_ranks.js";
import { rowLayouts } from "./graph_rows.js";

/**
 * @typedef {{ width: number, height: number }} Size
 * @typedef {Size & { x: number, y: number }} Box
 *
 * Where a layout has put things. A node's or role's point is the middle of its left edge, and a wire is a path.
 * @typedef {object} Placed
 * @property {{ cell: Cell, x: number, y: number }[]} nodes
 * @property {Map<Cell, { x: number, y: number }>} roles
 * @property {Map<Cell, string>} wires
 * @property {Map<Cell, Box>} frames
 *
 * @typedef {Size & { isRanked?: boolean, place: (placed: Placed) => unknown }} Layout
 *
 * A drawn node or role. One that goes unwritten has no `box`, and at most a wire.
 * @typedef {{ shape: SVGElement, box?: Box, isRole: boolean }} Shape
 * @typedef {Size & { svg: SVGElement, shapes: Map<string, Shape>, scale: number }} Drawing
 */

const MARGIN = 6;
const LARGEST_SCALE = 1.45; // so that a graph of two nodes is not huge
const COMFORTABLE_SCALE = 1.15; // from here on, a plainer layout is worth more than larger text
const TIGHT_ROW = NODE_HEIGHT + 3;
/** From the easiest to read to the most compact. @type {(Manner & { leastScale: number, isTerse?: true })[]} */
const ROW_MANNERS = [
  { freedom: "rows", row: TIGHT_ROW + 6, hangsFromNode: true, leastScale: COMFORTABLE_SCALE },
  { freedom: "rows", row: TIGHT_ROW + 2, hangsFromNode: true, leastScale: 1.05 },
  { freedom: "rows", row: TIGHT_ROW, leastScale: 1 },
  { freedom: "rows", row: TIGHT_ROW, isTerse: true, leastScale: 1 },
  { freedom: "columns", row: TIGHT_ROW, isTerse: true, leastScale: 1 },
];
const SCROLLBAR = 10;

/**
 * Return a scene's drawing for a pane. Its `scale` is never under 1, so what does not fit is left to scroll.
 * @param {Scene} scene @param {Wording} wording @param {Size} pane @returns {Drawing}
 */
export function drawScene(scene, wording, pane) {
  const room = { width: pane.width - 2 * MARGIN, height: pane.height - 2 * MARGIN };
  const layout = chooseLayout(scene, wording, room);
  const [width, height] = [layout.width + 2 * MARGIN, layout.height + 2 * MARGIN];
  const scale =
    wording.view === "outline"
      ? Math.min((pane.width - SCROLLBAR) / width, COMFORTABLE_SCALE)
      : Math.min(pane.width / width, pane.height / height, LARGEST_SCALE);
  const { layers, shapes } = written(layout);
  const looks = `${wording.view} ${layout.isRanked ? "ranked" : "rows"} ${wording.prefersArrows ? "arrows" : ""}`;
  const svg = svgElement("svg", { class: looks, viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}` }, layers);
  return { svg, shapes, width, height, scale: Math.max(scale, 1) };
}

/**
 * Try ranks, then rows, then rows without details such as `:aspect`, then columns.
 * @param {Scene} scene @param {Wording} wording @param {Size} room @returns {Layout}
 */
function chooseLayout(scene, wording, room) {
  const root = cellsOf(scene, wording);
  if (wording.view === "paper") return rankLayout(root, true);
  if (wording.view === "outline")
    return rowLayouts(root, Infinity, { freedom: "outline", row: TIGHT_ROW }).slice(-1)[0];
  const scaleOf = (/** @type {Size} */ { width, height }) =>
    Math.min(room.width / width, room.height / height, COMFORTABLE_SCALE);
  if (root.part.kind !== "box") {
    const ranked = rankLayout(root, false);
    if (scaleOf(ranked) >= (wording.prefersArrows ? 1 : COMFORTABLE_SCALE)) return ranked;
  }
  /** @type {Layout[]} */
  let layouts = [];
  for (const manner of ROW_MANNERS) {
    const isTerse = manner.isTerse && wording.folds === "attributes";
    layouts = rowLayouts(isTerse ? cellsOf(scene, { ...wording, folds: "tersely" }) : root, room.width, manner);
    const best = layouts.reduce((one, other) => (scaleOf(other) >= scaleOf(one) ? other : one));
    if (scaleOf(best) >= manner.leastScale) return best;
  }
  return layouts.findLast(({ width }) => width <= room.width - SCROLLBAR) ?? layouts[0];
}

/** Return a layout's SVG elements from the back to the front, and the shapes among them. @param {Layout} layout */
function written(layout) {
  /** @type {Placed} */
  const placed = { nodes: [], roles: new Map(), wires: new Map(), frames: new Map() };
  layout.place(placed);
  /** @type {Map<string, Shape>} */
  const shapes = new Map();
  /** @type {Map<Part, Box>} */
  const mentions = new Map();

  for (const [cell, { x, y }] of placed.roles) {
    const { part, role } = cell;
    if (!part.edge) continue;
    const wire = placed.wires.get(cell);
    const box = role ? { x: x - 2, y: y - 7.5, width: role.width + 4, height: 15 } : undefined;
    const shape = svgElement(
      "g",
      { class: `edge ${part.roleKind === "member" ? "member" : ""}`, "data-id": part.edge },
      wire && svgElement("path", { d: wire }),
      role && [svgElement("rect", { ...box, rx: 4 }), text(role, x, y)],
    );
    shapes.set(part.edge, { shape, box, isRole: true });
  }
  for (const { cell, x, y } of placed.nodes) {
    const frame = placed.frames.get(cell);
    for (const chip of cell.chips) {
      const { part } = chip;
      const box = { x: x + chip.x, y: y - NODE_HEIGHT / 2, width: chip.width, height: NODE_HEIGHT };
      const [label, ...rest] = chip.runs.map((run) => text(run, box.x, y));
      const shape = svgElement(
        "g",
        { class: `node ${part.kind}`, "data-id": part.id, "data-refers": part.refers },
        svgElement("title", {}, described(chip)),
        frame && svgElement("path", { class: "frame", d: outline(frame) }),
        chip.x > 0 && svgElement("path", { class: "tie", d: `M${box.x} ${y}h-22` }),
        svgElement("rect", { ...box, rx: part.kind === "constant" || part.kind === "box" ? 1 : 6 }),
        label,
        rest.length > 0 && svgElement("g", {}, rest),
      );
      shapes.set(part.id, { shape, box, isRole: false });
      if (part.refers) mentions.set(part, box);
    }
  }
  for (const [{ id, refers = "" }, box] of mentions) {
    const concept = shapes.get(refers)?.box;
    if (concept) shapes.get(id)?.shape.prepend(svgElement("path", { class: "reference", d: reference(box, concept) }));
  }
  const isMention = (/** @type {SVGElement} */ shape) => Number(shape.classList.contains("mention"));
  const layers = [...shapes.values()].map(({ shape }) => shape);
  layers.sort((a, b) => isMention(a) - isMention(b)); // so that no node hides a mention's arrow
  return { layers, shapes };
}

/**
 * Return a run as text. Anchored in the middle, it stands in the same place whichever way it is read.
 * @param {Run} run @param {number} x @param {number} y
 */
function text(run, x, y) {
  const size = FONT_SIZES[run.kind];
  const attributes = { class: `${run.kind}-text`, x: x + run.x + run.width / 2, y: y + 0.33 * size, "font-size": size };
  return svgElement("text", attributes, run.text);
}

/**
 * Return a badge that starts at a point, and its width.
 * @param {string} label @param {string} looks @param {number} x @param {number} y @param {string} font
 */
export function drawBadge(label, looks, x, y, font) {
  const run = measured(label, "badge", font);
  const width = Math.max(run.width + 6, 15);
  const rect = svgElement("rect", { x, y: y - 7.5, width, height: 15, rx: 7.5 });
  return { width, shape: svgElement("g", { class: `mark ${looks}` }, rect, text(run, x + (width - run.width) / 2, y)) };
}

/** Return a node as PENMAN has it, with all that is folded into it or cut short. @param {Chip} chip */
function described({ part, folded }) {
  const own = part.kind === "constant" ? `${part.role} ${part.text}` : `${part.refers ?? part.id} / ${part.text}`;
  return [own, ...folded.map(({ role, text }) => `${role} ${text}`)].join("\n");
}

/** @param {Box} box */
const outline = ({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`;

/** Return the arrow from a mention to its concept. @param {Box} from @param {Box} to */
function reference(from, to) {
  const side = to.x + to.width / 2 < from.x + from.width / 2 ? -1 : 1; // the middles are taken by the roles' arrows
  const [x1, x2] = [from.x + from.width * (0.5 + 0.35 * side), to.x + to.width * (0.5 - 0.3 * side)];
  const leavesDown = to.y >= from.y;
  const arrivesDown = to.y > from.y;
  const [y1, y2] = [from.y + (leavesDown ? from.height : 0), to.y + (arrivesDown ? 0 : to.height)];
  const bend = Math.max(Math.abs(y2 - y1) / 2, 18);
  const [out, back] = [leavesDown ? bend : -bend, arrivesDown ? -1 : 1];
  const head = `l-3 ${4 * back}M${x2} ${y2}l3 ${4 * back}`;
  return `M${x1} ${y1}C${x1} ${y1 + out} ${x2} ${y2 + back * bend} ${x2} ${y2}${head}`;
}
