// One gesture does one thing. The second half of a double click, and the repeats of a held key, land on whatever the
// first half has brought onto the page, which nobody has seen yet. They are stopped here, before any bench hears of them.

const SAME_PLACE_PX = 12;

class Gestures {
  // Two clicks within `doubleClickMs` are one, even where the browser counts them apart, as it does taps on an iPad.
  constructor(root, doubleClickMs, signal) {
    Object.assign(this, { doubleClickMs, press: null, heldKey: null, isByPointer: false });
    const listen = (target, type, listener) => target.addEventListener(type, listener, { capture: true, signal });
    listen(root, "pointerdown", (event) => this.onPointerDown(event));
    listen(root, "pointerup", ({ timeStamp }) => this.press && (this.press.releasedAt = timeStamp));
    listen(root, "click", (event) => this.onClick(event));
    listen(window, "keydown", (event) => this.onKey(event, root));
  }

  // Mark the current click as having done its work. Every button's click is marked without this.
  spend() {
    if (this.press) this.press.isSpent = true;
  }

  // Have the key that is down now do nothing more until it is pressed again.
  spendKey({ code }) {
    this.heldKey = code;
  }

  onPointerDown(event) {
    const { clientX: x, clientY: y, timeStamp } = event;
    const last = this.press;
    const isSecond = Boolean(last?.isSpent) && Math.hypot(x - last.x, y - last.y) < SAME_PLACE_PX;
    const isQuick = isSecond && timeStamp - last.releasedAt < this.doubleClickMs;
    Object.assign(this, { press: { x, y, isSecond, isQuick, isSpent: isQuick }, isByPointer: true });
    if (isQuick) event.stopImmediatePropagation();
  }

  onClick(event) {
    const { press } = this;
    if (!press || !event.detail) return; // a key or a screen reader made this click
    const button = event.target.closest("button");
    if (press.isQuick || (press.isSecond && event.detail > 1)) {
      this.spend();
      drop(event);
    } else if (button && !COMMANDS[button.dataset.command]?.repeats) this.spend();
  }

  // Enter also presses buttons and sends forms, and the browser does that again for each repeat.
  onKey(event, root) {
    Object.assign(this, { press: null, isByPointer: false });
    if (!event.repeat) this.heldKey = event.key === "Enter" ? event.code : null;
    else if (event.code === this.heldKey && root.isConnected) drop(event);
  }
}

function drop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}
