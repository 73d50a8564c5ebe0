// The sentence: its tokens, their marks, and dragging across them.

class TokenDrag {
  constructor(pane, onDrag, onSelect) {
    const tokenAt = (event) => event.target.closest?.("[data-token]")?.dataset.token;
    pane.addEventListener("pointerdown", (event) => {
      if (event.button !== 0 || !tokenAt(event)) return;
      this.ends = [Number(tokenAt(event)), Number(tokenAt(event))];
      const release = ({ shiftKey }) => {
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

class SentenceView {
  constructor(pane, onDrag, onSelect) {
    Object.assign(this, { pane, drag: new TokenDrag(pane, onDrag, onSelect) });
  }

  show() {
    this.drag.cancel();
    this.pane.scrollTop = 0;
  }

  paint(item, links) {
    this.pane.classList.toggle("long", item.tokens.length > 32);
    const tokens = item.tokens.map(({ text, spaced }, index) => {
      const own = links.filter((link) => link.tokens.includes(index));
      const starting = own.filter((link) => link.badge && !link.tokens.includes(index - 1));
      const look = own.length ? `linked ${own[0].look} ${own[0].isMinor ? "minor-link" : ""}` : "";
      const runsOn = (step, name) => (own[0]?.tokens.includes(index + step) ? name : "");
      const width = starting.reduce((sum, link) => sum + 10 + 7 * link.badge.length, -4);
      return element(
        "span",
        {
          class: `token ${look} ${spaced ? "spaced" : ""} ${runsOn(-1, "continues")} ${runsOn(1, "goes-on")}`,
          "data-token": index,
          style: `min-width: ${Math.max(width, 0)}px`,
        },
        starting.length > 0 && element("span", { class: "badges" }, starting.map(badge)),
        text,
      );
    });
    this.pane.replaceChildren(...tokens);
  }
}

function badge(link) {
  return element("span", { class: `badge ${link.look} ${link.isMinor ? "minor" : ""}` }, link.badge);
}
