// The drawing: its marks, zoom and pan.

const LARGEST_FIT = 1.9; // pixels a point, so that a graph of two nodes is not huge
const DRAG_PIXELS = 5;

class GraphView {
  constructor(pane, onClick) {
    this.pane = pane;
    pane.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    pane.addEventListener("pointerdown", (event) => event.button === 0 && this.onPress(event, onClick));
    new ResizeObserver(() => this.svg && (this.isMoved ? this.apply() : this.fit())).observe(pane);
  }

  show(item) {
    this.pane.innerHTML = item.svg; // made by Graphviz, which escapes every label
    this.svg = this.pane.firstElementChild;
    const { width, height } = this.svg.viewBox.baseVal;
    this.size = { width, height };
    this.shapes = new Map();
    for (const part of [...item.nodes, ...item.edges]) {
      const shape = this.svg.getElementById(part.shape);
      shape.dataset.element = part.id;
      this.shapes.set(part.id, { shape, box: (part.target ? shape.querySelector("text") : shape).getBBox() });
    }
    this.pane.classList.toggle("drg", !item.edges.length);
    this.fit();
  }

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
        const mark = element(
          "g",
          { class: `mark ${link.look} ${link.isMinor ? "minor" : ""}` },
          element("rect", { x, y, width, height: 13, rx: 6.5 }),
          element("text", { x: x + width / 2, y: y + 9.7 }, link.badge),
        );
        this.svg.firstElementChild.append(mark); // above the arrows
        x += width + 1;
      }
    }
  }

  // The server leaves room in the node; a text that needs more is squeezed.
  relabel(id, label) {
    const { shape, box } = this.shapes.get(id);
    const text = shape.querySelector("text");
    text.textContent = label;
    text.removeAttribute("textLength");
    if (text.getComputedTextLength() > box.width - 6) text.setAttribute("textLength", box.width - 6);
    text.setAttribute("lengthAdjust", "spacingAndGlyphs");
  }

  fit() {
    const { width, height } = this.size;
    const scale = Math.min(this.pane.clientWidth / width, this.pane.clientHeight / height, LARGEST_FIT) || 1;
    Object.assign(this, { x: width / 2, y: height / 2, scale, fitScale: scale, isMoved: false });
    this.apply();
  }

  // Zoom about a point given in pixels from the centre of the pane.
  zoom(factor, dx = 0, dy = 0) {
    const scale = Math.min(Math.max(this.scale * factor, this.fitScale / 2), 6);
    const shift = 1 / this.scale - 1 / scale;
    this.scale = scale;
    this.moveTo(this.x + dx * shift, this.y + dy * shift);
  }

  // Bring a node that the keys selected into view.
  reveal(id) {
    const pane = this.pane.getBoundingClientRect();
    const box = this.shapes.get(id).shape.getBoundingClientRect();
    const dx = (box.left + box.right - pane.left - pane.right) / 2;
    const dy = (box.top + box.bottom - pane.top - pane.bottom) / 2;
    if (Math.abs(dx) > pane.width / 2 || Math.abs(dy) > pane.height / 2) {
      this.moveTo(this.x + dx / this.scale, this.y + dy / this.scale);
    }
  }

  moveTo(x, y) {
    const within = (value, most) => Math.min(Math.max(value, 0), most);
    Object.assign(this, { x: within(x, this.size.width), y: within(y, this.size.height), isMoved: true });
    this.apply();
  }

  apply() {
    const [width, height] = [this.pane.clientWidth / this.scale, this.pane.clientHeight / this.scale];
    this.svg.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
  }

  onWheel(event) {
    event.preventDefault();
    const { left, top, width, height } = this.pane.getBoundingClientRect();
    const factor = Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.0015)); // a pinch comes with Ctrl
    if (this.svg) this.zoom(factor, event.clientX - left - width / 2, event.clientY - top - height / 2);
  }

  onPress(press, onClick) {
    const { x, y } = this;
    const id = press.target.closest("[data-element]")?.dataset.element;
    let isDrag = false;
    const move = (event) => {
      const [dx, dy] = [event.clientX - press.clientX, event.clientY - press.clientY];
      isDrag ||= Math.hypot(dx, dy) > DRAG_PIXELS;
      if (isDrag) this.moveTo(x - dx / this.scale, y - dy / this.scale);
    };
    window.addEventListener("pointermove", move);
    const release = (event) => {
      window.removeEventListener("pointermove", move);
      if (!isDrag) onClick(id, event.shiftKey);
    };
    window.addEventListener("pointerup", release, { once: true });
  }
}
