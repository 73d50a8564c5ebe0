// The help overlay, the history, and the two questions that need typing.

class Dialogs {
  constructor(dialog, session) {
    Object.assign(this, { dialog, session });
    dialog.addEventListener("click", (event) => {
      const { left, right, top, bottom } = dialog.getBoundingClientRect();
      const isOutside = event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom;
      if (event.target === dialog && isOutside && !dialog.querySelector("input")) dialog.close();
    });
  }

  open(title, ...content) {
    this.dialog.replaceChildren(element("h2", {}, title), ...content);
    this.dialog.setAttribute("aria-label", title);
    this.dialog.showModal();
  }

  closeButton(label = "Close") {
    return element("button", { type: "button", onclick: () => this.dialog.close() }, label);
  }

  ask(title, { value = "", placeholder, verb }, action) {
    const input = element("input", { value, placeholder, maxlength: 2000, autofocus: "", "aria-label": title });
    const buttons = element(
      "div",
      { class: "buttons" },
      this.closeButton("Cancel"),
      element("button", { class: "primary" }, verb),
    );
    const form = element("form", {}, input, buttons);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.dialog.close();
      this.session.inTurn(() => action(input.value.trim().toWellFormed()));
    });
    this.open(title, form);
    input.select();
  }

  flag() {
    const value = this.session.isBusy ? "" : currentOf(this.session.item).note;
    this.ask("Flag with a note", { value, placeholder: "What is wrong or unclear?", verb: "Flag and next" }, (note) =>
      this.session.flag(note),
    );
  }

  goTo() {
    this.ask(
      "Go to a sentence",
      { placeholder: "An id, or #12 for the twelfth record", verb: "Go" },
      (id) => id && this.session.goTo(id),
    );
  }

  history() {
    const { item } = this.session;
    const row = (decision) => {
      const restore = () => {
        this.dialog.close();
        this.session.inTurn(() => this.session.restore(decision));
      };
      const cells = [
        new Date(decision.at ?? Date.now()).toLocaleString(),
        decision.action + (decision.stale ? " (in a tab that was behind)" : ""),
        describeChange(item, decision).replace(/^/, "→ ") + (decision.note && ` “${decision.note}”`),
        decision === currentOf(item) ? element("b", {}, "current") : element("button", { onclick: restore }, "Restore"),
      ];
      return element(
        "tr",
        {},
        cells.map((cell) => element("td", {}, cell)),
      );
    };
    const rows = item.history.map(row).reverse();
    const close = this.closeButton();
    this.open(
      `History of ${item.label}`,
      rows.length ? element("table", {}, rows) : "No decision yet.",
      element("div", { class: "buttons" }, close),
    );
    close.focus();
  }

  help() {
    const row = ({ keys, shown, help }) =>
      element(
        "tr",
        {},
        element(
          "td",
          {},
          (shown ?? keys.slice(0, 2)).map((key) => element("kbd", {}, KEY_NAMES[key] ?? key)),
        ),
        element("td", {}, help),
      );
    const group = (name) => {
      const rows = Object.values(COMMANDS)
        .filter((command) => command.group === name && command.help)
        .map(row);
      return element("div", {}, element("h3", {}, name), element("table", {}, rows));
    };
    const mouse =
      "Mouse: click a node, then click or drag its words, or the other way round. That replaces their old links; with Shift it " +
      "adds to them. A click takes a whole fragment or span, and a second click just the one node or word. Click a role for a " +
      "relation link, or a node marked = for a re-entrant mention; those have letters instead of numbers. Drag the graph to pan, and scroll to zoom.";
    const keys = element(
      "div",
      { class: "keys" },
      ["Review", "Link", "View"].map(group),
      element("p", { class: "mouse" }, mouse),
    );
    this.open("Keys", keys, element("div", { class: "buttons" }, this.closeButton()));
  }
}
