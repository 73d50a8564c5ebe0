// Make one gesture do one thing. The second half of a double click, and the repeats of a held key, would land on
// whatever the first half has brought onto the page, which nobody has seen yet. They are stopped here.

import { COMMANDS } from "./commands.js";
import { targetOf } from "./dom.js";

/**
 * @typedef {object} Press
 * @property {number} x
 * @property {number} y
 * @property {number} releasedAt
 * @property {boolean} isHandled It has done its work.
 * @property {boolean} isSecond It follows a spent press at the same place.
 * @property {boolean} isQuick It also follows within the time of a double click.
 */

const SAME_PLACE_PX = 12;

export class Gestures {
  isByPointer = false;
  /** @type {Press | null} */
  #press = null;
  /** @type {string | null} */
  #heldKey = null;

  /**
   * Two clicks within `doubleClickMs` are one, even where the browser counts them apart, as it does taps on an iPad.
   * @param {HTMLElement} root @param {number} doubleClickMs @param {AbortSignal} signal
   */
  listen(root, doubleClickMs, signal) {
    const options = { capture: true, signal };
    root.addEventListener("pointerdown", (event) => this.#onPointerDown(event, doubleClickMs), options);
    root.addEventListener("pointerup", (event) => this.#onPointerUp(event), options);
    root.addEventListener("click", (event) => this.#onClick(event), options);
    window.addEventListener("keydown", (event) => this.#onKey(event, root), options);
  }

  /** Mark the current click as having done its work. A click on a button is marked without this. */
  spend() {
    if (this.#press) this.#press.isHandled = true;
  }

  /** Have a key do nothing more until it is pressed again. @param {KeyboardEvent} event */
  spendKey({ code }) {
    this.#heldKey = code;
  }

  /** @param {PointerEvent} event @param {number} doubleClickMs */
  #onPointerDown(event, doubleClickMs) {
    const { clientX: x, clientY: y, timeStamp } = event;
    const last = this.#press?.isHandled ? this.#press : null;
    const isSecond = last !== null && Math.hypot(x - last.x, y - last.y) < SAME_PLACE_PX;
    const isQuick = isSecond && timeStamp - last.releasedAt < doubleClickMs;
    this.#press = { x, y, releasedAt: -Infinity, isSecond, isQuick, isHandled: isQuick };
    this.isByPointer = true;
    if (isQuick) event.stopImmediatePropagation();
  }

  /** @param {PointerEvent} event */
  #onPointerUp({ timeStamp }) {
    if (this.#press) this.#press.releasedAt = timeStamp;
  }

  /** @param {MouseEvent} event */
  #onClick(event) {
    const press = this.#press;
    if (!press || !event.detail) return; // a key or a screen reader made this click
    const button = targetOf(event).closest("button");
    if (press.isQuick || (press.isSecond && event.detail > 1)) {
      this.spend();
      drop(event);
    } else if (button && !COMMANDS[button.dataset.command ?? ""]?.repeats) this.spend();
  }

  /**
   * Enter is always spent, since the browser would press a button or send a form again for each repeat.
   * @param {KeyboardEvent} event @param {HTMLElement} root
   */
  #onKey(event, root) {
    this.#press = null;
    this.isByPointer = false;
    if (!event.repeat) this.#heldKey = event.key === "Enter" ? event.code : null;
    else if (event.code === this.#heldKey && root.isConnected) drop(event);
  }
}

/** @param {Event} event */
function drop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}
