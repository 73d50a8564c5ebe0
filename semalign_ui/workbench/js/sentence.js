// The sentence: its tokens, their badges and glosses, and dragging across them.

/** @import { Style } from "./links.js" */
/** @import { Link, LinkItem } from "./protocol.js" */
import { element, nearestData, targetOf } from "./dom.js";
import { range } from "./lists.js";

/** Follows a drag across the parts of a pane that have `data-token`. */
export class TokenDrag {
  /** @type {[number, number] | null} */
  ends = null;

  /**
   * @param {HTMLElement} pane @param {() => void} onDrag @param {(tokens: number[], adding: boolean) => void} onSelect
   */
  constructor(pane, onDrag, onSelect) {
    const tokenAt = (/** @type {Event} */ event) => nearestData(targetOf(event), "token");
    pane.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !tokenAt(event)) return;
      this.ends = [Number(tokenAt(event)), Number(tokenAt(event))];
      const release = (/** @type {PointerEvent} */ { shiftKey }) => {
        const { tokens } = this;
        this.cancel();
        if (tokens.length) onSelect(tokens, shiftKey);
      };
      window.addEventListener("pointerup", release, { once: true });
    });
    pane.addEventListener("pointermove", (event) => {
      if (!this.ends || !tokenAt(event)) return;
      this.ends[1] = Number(tokenAt(event));
      onDrag();
    });
  }

  get tokens() {
    return this.ends ? range(...this.ends) : [];
  }

  cancel() {
    this.ends = null;
  }
}

/** @param {HTMLElement} pane @param {LinkItem} item @param {(Link & Style)[]} links */
export function paintSentence(pane, item, links) {
  pane.classList.toggle("long", item.tokens.length * (1 + item.tiers.length) > 24);
  pane.classList.toggle("glossed", item.tiers.length > 0);
  pane.dir = item.isRightToLeft ? "rtl" : "ltr";
  const tokens = item.tokens.map(({ text, spaced }, index) => {
    const own = links.filter((link) => link.tokens.includes(index));
    const first = own.find((link) => !link.isMinor && link.look.includes("doubtful")) ?? own[0];
    const starting = own.filter((link) => link.badge && !link.tokens.includes(index - 1));
    const look = first ? `linked ${first.look} ${first.isMinor ? "minor-link" : ""}` : "";
    const continues = first?.tokens.includes(index - 1) ? "continues" : "";
    const goesOn = first?.tokens.includes(index + 1) ? "goes-on" : "";
    const width = starting.reduce((sum, link) => sum + 10 + 7 * link.badge.length, -4);
    return element(
      "span",
      {
        class: `token ${look} ${spaced ? "spaced" : ""} ${continues} ${goesOn}`,
        "data-token": index,
        style: `min-width: ${Math.max(width, 0)}px`,
      },
      starting.length > 0 && element("span", { class: "badges" }, starting.map(badge)),
      element("bdi", {}, text),
      item.tiers.map(([name, cells]) =>
        element("small", { title: name, dir: "auto" }, cells[index] !== text && cells[index]),
      ),
    );
  });
  pane.replaceChildren(...tokens);
}

/** Return the translations, and any other line that is about the whole sentence. @param {LinkItem} item */
export const freeLines = (item) =>
  item.freeLines.map(([name, text]) =>
    element("p", { title: name, dir: "auto" }, /^translation|sentence/i.test(name) ? text : `${name}: ${text}`),
  );

/** @param {Style} link */
export function badge(link) {
  return element("span", { class: `badge ${link.look} ${link.isMinor ? "minor" : ""}` }, link.badge);
}
