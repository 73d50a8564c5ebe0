// The graph's drawing, with its badges, zoom and pan.

/** @import { Style } from "./links.js" */
/** @import { Drawn, Item } from "./protocol.js" */
import { element, find, nearestData, svgElement, targetOf } from "./dom.js";

const LARGEST_FIT = 1.9; // pixels a point, so that a graph of two nodes is not huge
const DRAG_PIXELS = 5;

export class GraphView {
  /** By element; an edge's box is its label's. @type {Map<string, { shape: SVGGElement, box: DOMRect }>} */
  shapes = new Map();
  size = { width: 0, height: 0 };
  /** The point at the pane's centre. */
  x = 0;
  y = 0;
  scale = 1;
  fitScale = 1;
  isMoved = false;

  /** @param {HTMLElement} pane @param {(id: string | null | undefined, adding: boolean) => void} onClick */
  constructor(pane, onClick = () => {}) {
    this.pane = pane;
    this.onClick = onClick;
    pane.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    pane.addEventListener("pointerdown", (event) => event.button === 0 && this.#onPress(event));
    new ResizeObserver(() => this.shapes.size && (this.isMoved ? this.#apply() : this.fit())).observe(pane);
  }

  /** @returns {SVGSVGElement} */
  get svg() {
    return find(this.pane, "svg");
  }

  /** Return an element's shape and box. @param {string} id */
  drawn(id) {
    const found = this.shapes.get(id);
    if (!found) throw new Error(`The drawing has no ${id}`);
    return found;
  }

  /** Add to the drawing, above its arrows. @param {SVGElement} part */
  overlay(part) {
    this.svg.firstElementChild?.append(part);
  }

  /** Draw an item's graph. The pane must be on the page, since the shapes are measured. @param {Item} item */
  show(item) {
    this.pane.innerHTML = item.svg; // made by Graphviz, which escapes every label
    const { width, height } = this.svg.viewBox.baseVal;
    this.size = { width, height };
    this.shapes = new Map();
    /** @param {Drawn} part @param {boolean} isEdge */
    const measure = (part, isEdge) => {
      const shape = /** @type {SVGGElement} */ (this.svg.getElementById(part.shape));
      shape.dataset.element = part.id;
      this.shapes.set(part.id, { shape, box: ((isEdge && shape.querySelector("text")) || shape).getBBox() });
    };
    for (const node of item.nodes) measure(node, false);
    for (const edge of item.edges) measure(edge, true);
    this.pane.classList.toggle("drg", !item.edges.length);
    this.fit();
  }

  /** @param {(Style & { elements: string[] })[]} links */
  paint(links) {
    for (const mark of this.svg.querySelectorAll(".mark")) mark.remove();
    for (const [id, { shape, box }] of this.shapes) {
      const own = links.filter((link) => link.elements.includes(id));
      const isEdge = shape.id.startsWith("e");
      shape.setAttribute("class", `${isEdge ? "edge" : "node"} ${own.length ? `linked ${own[0].look}` : "unaligned"}`);
      let x = isEdge ? box.x + box.width : box.x - 5;
      for (const link of own.filter(({ badge }) => badge)) {
        const width = 7 + 6 * link.badge.length;
        const y = isEdge ? box.y : box.y - 7;
        const mark = svgElement(
          "g",
          { class: `mark ${link.look} ${link.isMinor ? "minor" : ""}` },
          svgElement("rect", { x, y, width, height: 13, rx: 6.5 }),
          svgElement("text", { x: x + width / 2, y: y + 9.7 }, link.badge),
        );
        this.overlay(mark);
        x += width + 1;
      }
    }
  }

  /** Replace a node's label, squeezed if it needs more room. @param {string} id @param {string} label */
  relabel(id, label) {
    const { shape, box } = this.drawn(id);
    /** @type {SVGTextElement} */
    const text = find(shape, "text");
    text.textContent = label;
    text.removeAttribute("textLength");
    if (text.getComputedTextLength() > box.width - 6) text.setAttribute("textLength", String(box.width - 6));
    text.setAttribute("lengthAdjust", "spacingAndGlyphs");
  }

  fit() {
    const { width, height } = this.size;
    const scale = Math.min(this.pane.clientWidth / width, this.pane.clientHeight / height, LARGEST_FIT) || 1;
    [this.x, this.y] = [width / 2, height / 2];
    this.scale = this.fitScale = scale;
    this.isMoved = false;
    this.#apply();
  }

  /** Zoom about a point, given in pixels from the pane's centre. @param {number} factor */
  zoom(factor, dx = 0, dy = 0) {
    const scale = Math.min(Math.max(this.scale * factor, this.fitScale / 2), 6);
    const shift = 1 / this.scale - 1 / scale;
    this.scale = scale;
    this.#moveTo(this.x + dx * shift, this.y + dy * shift);
  }

  /** Bring an element into view. @param {string} id */
  reveal(id) {
    const pane = this.pane.getBoundingClientRect();
    const box = this.drawn(id).shape.getBoundingClientRect();
    const dx = (box.left + box.right - pane.left - pane.right) / 2;
    const dy = (box.top + box.bottom - pane.top - pane.bottom) / 2;
    if (Math.abs(dx) > pane.width / 2 || Math.abs(dy) > pane.height / 2) {
      this.#moveTo(this.x + dx / this.scale, this.y + dy / this.scale);
    }
  }

  /** @param {number} x @param {number} y */
  #moveTo(x, y) {
    this.x = Math.min(Math.max(x, 0), this.size.width);
    this.y = Math.min(Math.max(y, 0), this.size.height);
    this.isMoved = true;
    this.#apply();
  }

  #apply() {
    const [width, height] = [this.pane.clientWidth / this.scale, this.pane.clientHeight / this.scale];
    this.svg.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
  }

  /** @param {WheelEvent} event */
  #onWheel(event) {
    event.preventDefault();
    const { left, top, width, height } = this.pane.getBoundingClientRect();
    const factor = Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.0015)); // a pinch comes with Ctrl
    if (this.shapes.size) this.zoom(factor, event.clientX - left - width / 2, event.clientY - top - height / 2);
  }

  /** Pan while the pointer is dragged, or else report a click. @param {PointerEvent} press */
  #onPress(press) {
    const { x, y } = this;
    const id = nearestData(targetOf(press), "element");
    let isDrag = false;
    const move = (/** @type {PointerEvent} */ event) => {
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
      isDrag ||= Math.hypot(dx, dy) > DRAG_PIXELS;
      if (isDrag) this.#moveTo(x - dx / this.scale, y - dy / this.scale);
    };
    window.addEventListener("pointermove", move);
    const release = (/** @type {PointerEvent} */ event) => {
      window.removeEventListener("pointermove", move);
      if (!isDrag) this.onClick(id, event.shiftKey);
    };
    window.addEventListener("pointerup", release, { once: true });
  }
}

/** @param {Record<string, string>} samples The text for each look. */
export const legendSamples = (samples) =>
  Object.entries(samples).map(([look, text]) => element("span", { class: `sample ${look}` }, text));
