// The help overlay, the history, and the two questions that need typing.

class Dialogs {
  constructor(dialog, session, view) {
    Object.assign(this, { dialog, session, view });
    dialog.addEventListener("click", (event) => {
      const { left, right, top, bottom } = dialog.getBoundingClientRect();
      const isOutside = event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom;
      if (event.target === dialog && isOutside && !dialog.querySelector("input")) dialog.close();
    });
  }

  open(title, ...content) {
    this.dialog.replaceChildren(element("h2", {}, title), ...content);
    this.dialog.setAttribute("aria-label", title);
    if (!this.dialog.open) this.dialog.showModal();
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
      this.view.act(() => action(input.value.trim().toWellFormed()));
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
      "Go to a record",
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
        decision.action +
          (decision.author ? ` by ${decision.author}` : "") +
          (decision.stale ? " (in a tab that was behind)" : ""),
        this.view.describeChange(decision.asMade ?? decision).replace(/^/, "→ ") + (decision.note && ` “${decision.note}”`),
        decision === currentOf(item) ? element("b", {}, "current") : element("button", { onclick: restore }, "Restore"),
      ];
      return tableRow(cells);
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
      tableRow([(shown ?? keys.slice(0, 2)).map((key) => element("kbd", {}, KEY_NAMES[key] ?? key)), help]);
    const group = (name) => {
      const rows = Object.values(this.view.commands)
        .filter((command) => command.group === name)
        .map(row);
      return element("div", {}, element("h3", {}, name), element("table", {}, rows));
    };
    const keys = element(
      "div",
      { class: "keys" },
      [...new Set(Object.values(this.view.commands).map((command) => command.group))].map(group),
      element("p", { class: "mouse" }, this.view.mouseHelp),
    );
    this.open("Keys", keys, element("div", { class: "buttons" }, this.closeButton()));
  }
}
