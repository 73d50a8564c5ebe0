// Lay a graph out from the top down, in ranks (Sugiyama, Tagawa and Toda 1981). Roles have ranks of their own.

/** @import { Cell } from "./graph_cells.js" */
/** @import { Layout } from "./graph_drawing.js" */
import { BADGE_ROOM, NODE_HEIGHT } from "./graph_cells.js";

/**
 * A node, a role, or a bend of a long arrow. It reaches `left` and `right` of its `x`.
 * @typedef {{ rank: number, x: number, left: number, right: number, above: Point[], below: Point[] }} Point
 * @typedef {{ cell: Cell, source: Cell, target: Cell, isBack: boolean }} Arrow
 */

const RANK = 33;
const ROLE_HEIGHT = 14;
const SWEEPS = 6;

/**
 * Return the layout in ranks. With `joinsMentions`, a mention is no node, and its arrow goes to its concept.
 * @param {Cell} root @param {boolean} joinsMentions @returns {Layout}
 */
export function rankLayout(root, joinsMentions) {
  const { cells, arrows } = sorted(root, joinsMentions);
  /** @type {Point[][]} */
  const ranks = [];
  /** @param {number} rank @param {number} left @param {number} right @returns {Point} */
  const point = (rank, left, right) => ({ rank, x: 0, left, right, above: [], below: [] });
  const halfOf = (/** @type {Cell} */ cell) => cell.chips[0].width / 2;
  const points = new Map(
    cells.map((cell) => [cell, point(0, halfOf(cell) + 2, cell.width - halfOf(cell) + BADGE_ROOM)]),
  );
  const pointOf = (/** @type {Cell} */ cell) => /** @type {Point} */ (points.get(cell));
  const ends = (/** @type {Arrow} */ { source, target, isBack }) =>
    (isBack ? [target, source] : [source, target]).map(pointOf);

  const leaving = Map.groupBy(arrows, (arrow) => ends(arrow)[0]);
  for (const upper of points.values()) {
    for (const arrow of leaving.get(upper) ?? []) {
      const lower = ends(arrow)[1];
      if (lower !== upper) lower.rank = Math.max(lower.rank, upper.rank + 2);
    }
  }
  const routes = arrows.map((arrow) => {
    const [upper, lower] = ends(arrow);
    const { role, roleWidth } = arrow.cell;
    const half = (role?.width ?? 0) / 2;
    const bends = Array.from({ length: Math.max(lower.rank - upper.rank - 1, 1) }, (_, at) =>
      point(upper.rank + 1 + at, 4, 4),
    );
    const label = bends[bends.length - 1];
    [label.left, label.right] = [half + 4, Math.max(roleWidth - half, 4)];
    const route = [upper, ...bends, lower];
    for (let at = 1; at < route.length - Number(lower === upper); at++) {
      route[at - 1].below.push(route[at]);
      route[at].above.push(route[at - 1]);
    }
    return { arrow, label, route: arrow.isBack ? route.reverse() : route };
  });

  // Depth first, in which order a tree has no crossings.
  const seen = new Set();
  for (const waiting = [...points.values()].reverse(); waiting.length; ) {
    const next = /** @type {Point} */ (waiting.pop());
    if (seen.has(next)) continue;
    seen.add(next);
    ranks[next.rank] ??= [];
    ranks[next.rank].push(next);
    waiting.push(...next.below.toReversed());
  }
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    const reorders = joinsMentions && sweep > 0;
    for (const rank of ranks) spread(rank, "above", reorders);
    for (const rank of ranks.toReversed()) spread(rank, "below", reorders);
  }

  const left = Math.min(...ranks.map(([first]) => first.x - first.left));
  const right = Math.max(...ranks.map((rank) => rank[rank.length - 1].x + rank[rank.length - 1].right));
  const xOf = (/** @type {Point} */ { x }) => Math.round(x - left);
  const yOf = (/** @type {Point} */ { rank }) => (rank + (root.role ? 1.4 : 0.4)) * RANK;
  return {
    width: right - left,
    height: (ranks.length - (root.role ? -0.8 : 0.2)) * RANK,
    isRanked: true,
    place(placed) {
      for (const [cell, at] of points) placed.nodes.push({ cell, x: xOf(at) - halfOf(cell), y: yOf(at) });
      if (root.role) {
        const [x, y] = [xOf(pointOf(root)), yOf(pointOf(root))];
        placed.roles.set(root, { x: x - root.role.width / 2, y: y - RANK });
        placed.wires.set(
          root,
          wire([
            { x, y: y - RANK, gap: ROLE_HEIGHT / 2 },
            { x, y, gap: NODE_HEIGHT / 2 },
          ]),
        );
      }
      for (const { arrow, label, route } of routes) {
        const { cell } = arrow;
        const stops = route.map((at, index) => {
          const isNode = index === 0 || index === route.length - 1;
          const height = isNode ? NODE_HEIGHT : at === label && cell.role ? ROLE_HEIGHT : 0;
          return { x: xOf(at), y: yOf(at), gap: height / 2 };
        });
        placed.roles.set(cell, { x: xOf(label) - (cell.role?.width ?? 0) / 2, y: yOf(label) });
        placed.wires.set(cell, wire(stops));
      }
    },
  };
}

/**
 * Return the nodes in an order in which every arrow leads forward, but for those marked as closing a circle.
 * @param {Cell} root @param {boolean} joinsMentions
 */
function sorted(root, joinsMentions) {
  const all = [root];
  for (const cell of all) all.push(...cell.children);
  const byId = new Map(all.map((cell) => [cell.part.id, cell]));
  /** @type {Arrow[]} */
  const arrows = [];
  /** @type {Cell[]} */
  const finished = [];
  /** @type {Map<Cell, "open" | "done">} */
  const states = new Map();
  /** @param {Cell} source */
  function visit(source) {
    states.set(source, "open");
    for (const cell of source.children) {
      const target = (joinsMentions && byId.get(cell.part.refers ?? "")) || cell;
      const isPlaceholder = cell.part.role === ""; // it only holds a box that nothing links to in the tree
      if (!isPlaceholder) arrows.push({ cell, source, target, isBack: states.get(target) === "open" });
      if (!states.has(target)) visit(target);
    }
    states.set(source, "done");
    finished.push(source);
  }
  visit(root);
  return { cells: finished.reverse(), arrows };
}

/**
 * Move a rank's points as near to their neighbours on one side as they can get without overlapping.
 * That is an isotonic regression, solved by pooling adjacent points that would collide.
 * @param {Point[]} rank @param {"above" | "below"} side @param {boolean} reorders
 */
function spread(rank, side, reorders) {
  for (const point of rank) {
    const near = point[side];
    if (near.length) point.x = near.reduce((sum, { x }) => sum + x, 0) / near.length;
  }
  if (reorders) rank.sort((a, b) => a.x - b.x);
  /** @type {{ sum: number, count: number }[]} */
  const pools = [];
  let packed = 0;
  const offsets = rank.map(({ x, left, right }) => {
    const offset = packed + left;
    packed = offset + right;
    const pool = { sum: x - offset, count: 1 };
    for (let last = pools.at(-1); last && last.sum / last.count > pool.sum / pool.count; last = pools.at(-1)) {
      pool.sum += last.sum;
      pool.count += last.count;
      pools.pop();
    }
    pools.push(pool);
    return offset;
  });
  const shifts = pools.flatMap(({ sum, count }) => Array(count).fill(sum / count));
  for (const [at, point] of rank.entries()) point.x = shifts[at] + offsets[at];
}

/**
 * Return an arrow through some stops, broken for `gap` above and below each.
 * @param {{ x: number, y: number, gap: number }[]} stops
 */
function wire(stops) {
  const pieces = stops.slice(1).map((to, at) => {
    const from = stops[at];
    const down = Math.sign(to.y - from.y);
    const [start, end] = [from.y + down * from.gap, to.y - down * to.gap];
    const middle = (start + end) / 2;
    const move = at && !from.gap ? "" : `M${from.x} ${start}`;
    const curve = `${move}C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${end}`;
    return at < stops.length - 2 ? curve : `${curve}m-3 ${-4 * down}l3 ${4 * down}l3 ${-4 * down}`;
  });
  return pieces.join("");
}
