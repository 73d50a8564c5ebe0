// What every bench has: the session, the keys, the bars and the graph. A bench adds how an item is shown and edited.

const STREAMLIT_OVERLAY = "[data-testid=stPopoverBody], [role=dialog], [role=menu], [role=listbox]";

class Workbench {
  collection = "corpus"; // as the URL calls it
  doubleClickMs = 350;

  constructor(root, data, traits) {
    const { scope, annotator, corpus, namesAnnotator, isAdjudicating } = data;
    Object.assign(this, {
      root,
      scope,
      annotator,
      corpus,
      namesAnnotator,
      isAdjudicating,
      stop: new AbortController(),
    });
    const own = [...traits, isAdjudicating ? "adjudicating" : "annotating", data.mayRepair && "repair"];
    const applies = (only = "") => only.split(" ").every((trait) => !trait || own.includes(trait));
    this.commands = Object.fromEntries(Object.entries(COMMANDS).filter(([, { only }]) => applies(only)));
    for (const part of root.querySelectorAll("[data-only]")) if (!applies(part.dataset.only)) part.remove();
    root.classList.add(...traits);
    this.session = new Session(scope, this);
    this.dialogs = new Dialogs(this.part("dialog"), this.session, this);
    this.graph = new GraphView(this.part("graph"), (id, adding) => this.clickElement(id, adding));
    this.part("filter").append(...Object.keys(FILTER_NAMES).map((value) => element("option", { value })));
    for (const button of root.querySelectorAll("[data-command]")) {
      const { command } = button.dataset;
      button.title = `${COMMANDS[command].help} (${keyName(command)})`;
      if ("showKey" in button.dataset) button.append(element("kbd", {}, keyName(command)));
      if (!this.commands[command]) button.hidden = true;
    }
  }

  start() {
    this.listen();
    this.fillWindow();
    this.root.focus({ preventScroll: true });
    const url = new URLSearchParams(location.search);
    this.session.start([null, this.corpus.name].includes(url.get("corpus")) ? (url.get("item") ?? "") : "");
  }

  // In a narrow window the page's top bar takes a second row.
  fillWindow() {
    const bar = document.querySelector(".st-key-top-bar");
    const observer = new ResizeObserver(() => this.root.style.setProperty("--top-bar", `${bar.offsetHeight}px`));
    if (bar) observer.observe(bar);
    this.stop.signal.addEventListener("abort", () => observer.disconnect());
  }

  part(id) {
    return this.root.querySelector(`#${id}`);
  }

  close() {
    this.stop.abort();
    this.session.connection.close();
  }

  listen() {
    this.gestures = new Gestures(this.root, this.doubleClickMs, this.stop.signal); // first, so that it hears first
    window.addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal: this.stop.signal });
    window.addEventListener("pointerdown", () => (this.isTabbing = false), { capture: true, signal: this.stop.signal });
    this.root.addEventListener("click", (event) => this.onClick(event));
    this.root.addEventListener("change", ({ target }) => {
      if (!target.matches("#order, #filter")) return;
      const [order, filter] = [this.part("order").value, this.part("filter").value];
      this.session.inTurn(() => this.session.arrange(order, filter));
      this.root.focus();
    });
  }

  onKey(event) {
    if (!this.root.isConnected) return this.close();
    const target = event.composedPath()[0];
    const key = keyOf(event);
    if (this.part("dialog").open) {
      if (event.isComposing && key === "Escape") event.preventDefault(); // it ends the composition, not the dialog
      if (key === "?" && target.tagName !== "INPUT") this.part("dialog").close();
      // Streamlit cannot see into our dialog, and would take a typed R or C for its own shortcut.
      return event.stopPropagation();
    }
    if (key.endsWith("Tab") || key === "Escape") this.isTabbing = key !== "Escape";
    const isTyping = target.matches?.("input, textarea, select") || document.querySelector(STREAMLIT_OVERLAY);
    const pressesControl = ["Enter", " "].includes(key) && target.matches?.("button, a") && this.isTabbing;
    const isComposing = event.isComposing || event.keyCode === 229; // an input method's first key has only the code
    const name = Object.keys(this.commands).find((candidate) => COMMANDS[candidate].keys.includes(key));
    if (!name || isTyping || pressesControl || event.altKey || isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    if (!COMMANDS[name].repeats) this.gestures.spendKey(event);
    if (!event.repeat || (COMMANDS[name].repeats && !this.session.isBusy)) this.run(name, key);
  }

  onClick(event) {
    const { target } = event;
    const button = target.closest("button");
    if (target.closest("dialog")) return;
    if (button && event.detail) this.root.focus(); // so that Enter accepts, rather than press this button again
    if (button?.dataset.command) this.run(button.dataset.command);
    else if (this.session.item) this.clickInside(target, event.shiftKey);
  }

  run(name, key) {
    const command = COMMANDS[name];
    if (!command.atOnce) this.act(() => command.run(this, key));
    else if (this.session.item) command.run(this, key);
  }

  // A key waits for its page, but a click is about the record that was under it, and is dropped once that has gone.
  act(action) {
    const clicked = this.gestures.isByPointer && this.session.item;
    this.session.inTurn(async () => {
      if (clicked && clicked !== this.session.item) return;
      await action();
      this.highlight();
      this.reveal();
    });
  }

  // Edit what is on the page at once, without waiting for a turn.
  byMouse(action) {
    if (!this.session.item) return;
    try {
      action();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.tell(error.message);
    }
    this.highlight();
  }

  async openRepair() {
    await this.session.patiently(this.session.connection.ask({ kind: "load", item: this.session.item.id }));
    const query = this.address(this.session.item);
    query.set("from", location.pathname.split("/").at(-1));
    location.assign(new URL(`Repair?${query}`, location.href));
  }

  address(item) {
    const by = this.namesAnnotator ? { by: this.annotator } : {};
    return new URLSearchParams({ [this.collection]: this.corpus.name, item: item.label, ...by });
  }

  // Say how a version differs from what was shown.
  describeChange({ status, links, shown }) {
    const { item } = this.session;
    const missing = (from, other) =>
      from.filter((link) => !other.some((candidate) => linkKey(candidate) === linkKey(link)));
    const changes = links
      ? [
          ...missing(links, shown).map((link) => `+ ${this.describeLink(item, link)}`),
          ...missing(shown, links).map((link) => `− ${this.describeLink(item, link)}`),
        ]
      : [];
    const text = [{ todo: "to review", draft: "edited" }[status] ?? status, ...changes].join(", ");
    return text.length > 90 ? `${text.slice(0, 89)}…` : text;
  }

  switchOrder() {
    const { order, filter, progress } = this.session;
    if (progress.isBlind) throw new Refusal("With the proposals hidden, there is only file order.");
    return this.session.arrange(order === "file" ? "least-sure" : "file", filter);
  }

  switchFilter() {
    const counts = filterCounts(this.session.progress);
    const names = Object.keys(FILTER_NAMES).filter((name) => counts[name] || name === this.session.filter);
    return this.session.arrange(this.session.order, names[(names.indexOf(this.session.filter) + 1) % names.length]);
  }

  // What the session needs from us.

  turnTo(item) {
    this.part("toast").hidden = true;
    this.graph.show(item);
    this.show(item);
    this.redraw();
    clearTimeout(this.urlTimer);
    const query = this.address(item);
    const name = () => this.root.isConnected && history.replaceState(history.state, "", `?${query}`);
    // Browsers refuse a page that rewrites its URL many times a second.
    if (performance.now() - this.turnedAt < 350) this.urlTimer = setTimeout(name, 100);
    else name();
    this.turnedAt = performance.now();
  }

  redraw() {
    this.paint(this.session.item);
    this.highlight();
    this.refreshBars();
  }

  refreshBars() {
    const { item, progress, order, filter, undoSteps, redoSteps } = this.session;
    const { status } = currentOf(item);
    const counts = filterCounts(progress);
    const gold = counts.accepted + counts.changed + counts.unseen;
    this.setText("label", item.label);
    const hasProposal = !progress.isBlind && !this.isAdjudicating;
    this.setText("status", STATUS_NAMES[status === "changed" && !hasProposal ? "accepted" : status]);
    this.setText("position", `record ${counted(item.position)} of ${counted(this.corpus.size)}`);
    this.setText(
      "gold",
      `${counted(gold)}${progress.isShare || this.isAdjudicating ? ` of ${counted(counts.all)}` : ""} gold`,
    );
    this.refreshSaved();
    this.part("status").className = `status ${status}`;
    Object.assign(this.part("progress"), { max: counts.all, value: gold });
    for (const option of this.part("filter").options) {
      option.textContent = `${FILTER_NAMES[option.value]} (${counted(counts[option.value])})`;
      option.hidden = ["unseen", "picked"].includes(option.value) && !counts[option.value] && option.value !== filter;
    }
    if (!this.session.isBusy || this.root.getRootNode().activeElement?.tagName !== "SELECT") {
      [this.part("order").value, this.part("filter").value] = [order, filter];
    }
    this.root.querySelector("[data-command=undo]").disabled = !undoSteps.length;
    this.root.querySelector("[data-command=redo]").disabled = !redoSteps.length;
    this.part("order").disabled = progress.isBlind;
    this.root.querySelector("[data-command=acceptBelow]").hidden = !this.commands.acceptBelow || progress.isShare;
    this.part("scores").replaceChildren(...(progress.scores ? this.scoreRows(progress) : []));
    this.replaceIfChanged("banners", banners(this.session, counts), item.id);
  }

  refreshSaved() {
    const { trouble, outbox } = this.session.connection;
    if (trouble) closeConnectionDialog();
    const unsaved = (trouble ? outbox.length : 0) + this.session.refusals.size;
    this.setText("saved", unsaved ? `${unsaved} not saved` : outbox.length ? "Saving…" : "✓ Saved");
    this.part("saved").className = unsaved ? "late" : "";
  }

  // A screen reader would announce even the same text again.
  setText(id, text) {
    if (this.part(id).textContent !== text) this.part(id).textContent = text;
  }

  showEmpty() {
    this.root.replaceChildren(element("p", { class: "banner good" }, "There is nothing here to review."));
    this.close();
  }

  saved() {}

  tell(message) {
    const toast = this.part("toast");
    Object.assign(toast, { textContent: message, hidden: false });
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(() => (toast.hidden = true), 2500 + 40 * message.length);
  }

  // A button that is replaced between press and release loses its click.
  replaceIfChanged(id, parts, context = "") {
    const content = context + parts.map((part) => part.outerHTML).join("");
    if (this.part(id).content !== content) Object.assign(this.part(id), { content }).replaceChildren(...parts);
  }
}

// Streamlit's own dialog would cover our banner, which says more, and block the keys.
function closeConnectionDialog() {
  const dialog = document.querySelector("[role=dialog]");
  if (dialog?.textContent.includes("Connection error")) dialog.querySelector("[aria-label=Close]")?.click();
}
