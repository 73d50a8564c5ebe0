// Lay a tree out in rows, as a pretty-printer would.
//
// A node's children stand to its right, or indented below it, or below it in two columns. Each subtree keeps all of its
// arrangements that no other beats in both width and height, so the root's include the best one for any pane.

/** @import { Cell } from "./graph_cells.js" */
/** @import { Layout, Placed } from "./graph_drawing.js" */
import { BADGE_ROOM, NODE_HEIGHT } from "./graph_cells.js";

/**
 * One arrangement of some cells. `place` puts it at a point, and returns where a wire reaches each of its top cells.
 * @typedef {{ width: number, height: number, place: (x: number, y: number, placed: Placed) => End[] }} Block
 * @typedef {{ cell: Cell, x: number, y: number }} End
 *
 * @typedef {object} Manner
 * @property {"outline" | "rows" | "columns"} freedom Children stand below, or also beside, or also in columns.
 * @property {number} row The height of a row.
 * @property {boolean} [hangsFromNode] Children are indented from their parent's node, and not just from its role.
 */

const INDENT = 19;
const STUB = 9; // from a trunk to the cell that branches off it
const CORNER = 4;
const BOX_PADDING = 7;
const MOST_SPLITS = 12;

/**
 * Return a tree's arrangements from the narrowest to the lowest. Only the first may be wider than `widest`.
 * @param {Cell} root @param {number} widest @param {Manner} manner @returns {Layout[]}
 */
export function rowLayouts(root, widest, { freedom, row, hangsFromNode }) {
  /** Drop the blocks that are too wide, or that another beats. @param {Block[]} blocks */
  function best(blocks) {
    /** @type {Block[]} */
    const kept = [];
    for (const block of blocks.sort((a, b) => a.width - b.width || a.height - b.height)) {
      const last = kept.at(-1);
      if (!last || (block.height < last.height && block.width <= widest)) kept.push(block);
    }
    return kept;
  }

  /** @param {Block[]} upper @param {Block[]} lower */
  function stacked(upper, lower) {
    if (!upper.length || !lower.length) return [...upper, ...lower];
    const pairs = paired(upper, lower, (blocks, { width }) => blocks.findLast((block) => block.width <= width));
    return best(pairs.map(([a, b]) => joined(a, b, 0, a.height)));
  }

  /** @param {Block[]} left @param {Block[]} right @param {number} gap */
  function abreast(left, right, gap) {
    const pairs = paired(left, right, (blocks, { height }) => blocks.find((block) => block.height <= height));
    return pairs.map(([a, b]) => joined(a, b, a.width + gap, 0));
  }

  /**
   * Stack by halves, so that hundreds of children are placed without deep recursion.
   * @param {Block[][]} each @returns {Block[]}
   */
  function column(each) {
    const half = each.length >> 1;
    return half ? stacked(column(each.slice(0, half)), column(each.slice(half))) : (each[0] ?? []);
  }

  /** @param {Block[][]} each @param {number} gap */
  function twoColumns(each, gap) {
    /** @type {Block[]} */
    const blocks = [];
    const step = Math.ceil(each.length / MOST_SPLITS);
    for (let split = step; freedom === "columns" && split < each.length; split += step) {
      blocks.push(...abreast(column(each.slice(0, split)), column(each.slice(split)), gap));
    }
    return blocks;
  }

  /** @param {Cell} cell @returns {Block[]} */
  function arrangements(cell) {
    if (cell.part.kind === "box") return boxArrangements(cell);
    if (!cell.children.length) return [headed(cell, row)];
    const each = cell.children.map(arrangements);
    const single = column(each);
    const runsOn = freedom !== "outline" || (each.length === 1 && !cell.children[0].role);
    const indent = INDENT + (hangsFromNode ? cell.roleWidth : 0);
    return best([
      ...(runsOn ? single.map((block) => beside(cell, row, block)) : []),
      ...[...single, ...twoColumns(each, STUB + 4)].map((block) => below(cell, row, block, indent)),
    ]);
  }

  /** A box holds its concepts, and under or beside them its boxes. @param {Cell} cell */
  function boxArrangements(cell) {
    const [concepts, boxes] = [false, true].map((wanted) => {
      const each = cell.children.filter(({ part }) => (part.kind === "box") === wanted).map(arrangements);
      return best([...column(each), ...twoColumns(each, 8)]);
    });
    const contents = [...stacked(concepts, boxes), ...(freedom === "columns" ? abreast(concepts, boxes, 8) : [])];
    return contents.length ? best(contents.map((block) => framed(cell, row, block))) : [headed(cell, row)];
  }

  return arrangements(root).map(({ width, height, place }) => ({
    width,
    height,
    place: (placed) => place(0, 0, placed),
  }));
}

/**
 * Pair each block of either list with its best partner in the other.
 * @param {Block[]} ones @param {Block[]} others @param {(among: Block[], block: Block) => Block | undefined} partner
 */
function paired(ones, others, partner) {
  const pairs = [...ones.map((a) => [a, partner(others, a)]), ...others.map((b) => [partner(ones, b), b])];
  return /** @type {[Block, Block][]} */ (pairs.filter(([a, b]) => a && b));
}

/** @param {Block} first @param {Block} second @param {number} dx @param {number} dy @returns {Block} */
function joined(first, second, dx, dy) {
  return {
    width: Math.max(first.width, dx + second.width),
    height: Math.max(first.height, dy + second.height),
    place: (x, y, placed) => [...first.place(x, y, placed), ...second.place(x + dx, y + dy, placed)],
  };
}

/**
 * Return a cell's own row, with the block of its children at an offset and a wire to each of them.
 * @param {Cell} cell @param {number} row @param {Block} [children] @param {number} dx @param {number} dy
 * @param {(x: number, y: number, end: End) => string} [wire] @returns {Block}
 */
function headed(cell, row, children, dx = 0, dy = 0, wire) {
  return {
    width: Math.max(cell.roleWidth + cell.width + BADGE_ROOM, dx + (children?.width ?? 0)),
    height: Math.max(row, dy + (children?.height ?? 0)),
    place(x, y, placed) {
      placed.nodes.push({ cell, x: x + cell.roleWidth, y: y + row / 2 });
      placed.roles.set(cell, { x: x + 2, y: y + row / 2 });
      for (const end of children?.place(x + dx, y + dy, placed) ?? []) {
        if (wire) placed.wires.set(end.cell, wire(x, y + row / 2, end));
      }
      return [{ cell, x, y: y + row / 2 }];
    },
  };
}

/** Return the path down a trunk and into a cell. @param {number} trunk @param {End} end */
const branch = (trunk, { x, y }) => `V${y - CORNER}Q${trunk} ${y} ${trunk + CORNER} ${y}H${x}`;

/**
 * Return the path along a row, then down a trunk and into a cell.
 * @param {number} y @param {number} trunk @param {End} end
 */
const turn = (y, trunk, end) => `H${trunk - CORNER}Q${trunk} ${y} ${trunk} ${y + CORNER}${branch(trunk, end)}`;

/** @param {Cell} cell @param {number} row @param {Block} children */
function beside(cell, row, children) {
  const right = cell.roleWidth + cell.width;
  const dx = right + BADGE_ROOM + (cell.children.length > 1 ? STUB + 1 : 3);
  const wire = (/** @type {number} */ x, /** @type {number} */ y, /** @type {End} */ end) =>
    `M${x + right} ${y}${end.y === y ? `H${end.x}` : turn(y, end.x - STUB + 2, end)}`;
  return headed(cell, row, children, dx, 0, wire);
}

/**
 * A second column's wires leave the node to the right, or from under it.
 * @param {Cell} cell @param {number} row @param {Block} children @param {number} indent
 */
function below(cell, row, children, indent) {
  const right = cell.roleWidth + cell.width;
  return headed(cell, row, children, indent, row, (x, y, end) => {
    const trunk = end.x - STUB;
    if (trunk > x + right) return `M${x + right} ${y}${turn(y, trunk, end)}`;
    return `M${trunk} ${y + NODE_HEIGHT / 2 - (trunk < x + cell.roleWidth ? 2 : 0)}${branch(trunk, end)}`;
  });
}

/**
 * A box's name stands on its upper edge.
 * @param {Cell} cell @param {number} row @param {Block} contents @returns {Block}
 */
function framed(cell, row, contents) {
  const inner = headed(cell, row, contents, 0, row + 1);
  const [width, height] = [inner.width + 2 * BOX_PADDING, inner.height + BOX_PADDING];
  return {
    width,
    height,
    place(x, y, placed) {
      placed.frames.set(cell, { x, y: y + row / 2, width, height: height - row / 2 - 3 });
      inner.place(x + BOX_PADDING, y, placed);
      return [{ cell, x, y: y + row }];
    },
  };
}
