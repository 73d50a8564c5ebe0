// Ties the parts together, and is what Streamlit calls.

const STREAMLIT_OVERLAY = "[data-testid=stPopoverBody], [role=dialog], [role=menu], [role=listbox]";

class Workbench {
  constructor(root, data) {
    Object.assign(this, {
      root,
      scope: data.scope,
      annotator: data.annotator,
      corpus: data.corpus,
      hovered: null,
      links: [],
      stop: new AbortController(),
    });
    this.session = new Session(data.scope, this);
    this.selection = new Selection(this.session);
    this.dialogs = new Dialogs(this.part("dialog"), this.session);
    this.graph = new GraphView(this.part("graph"), (id, adding) => this.clickElement(id, adding));
    const selectTokens = (tokens, adding) => this.byMouse(() => this.selection.clickTokens(tokens, adding));
    this.sentence = new SentenceView(this.part("sentence"), () => this.highlight(), selectTokens);
    this.part("sentence").lang = data.corpus.language;
    this.part("filter").append(...Object.keys(FILTER_NAMES).map((value) => element("option", { value })));
    for (const button of root.querySelectorAll("[data-command]")) {
      const { command } = button.dataset;
      button.title = `${COMMANDS[command].help} (${keyName(command)})`;
      if ("showKey" in button.dataset) button.append(element("kbd", {}, keyName(command)));
    }
    this.listen();
    root.focus({ preventScroll: true });
    const url = new URLSearchParams(location.search);
    this.session.start([null, this.corpus.name].includes(url.get("corpus")) ? (url.get("item") ?? "") : "");
  }

  part(id) {
    return this.root.querySelector(`#${id}`);
  }

  close() {
    this.stop.abort();
    this.session.connection.close();
  }

  listen() {
    window.addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal: this.stop.signal });
    window.addEventListener("pointerdown", () => (this.isTabbing = false), { capture: true, signal: this.stop.signal });
    this.root.addEventListener("click", (event) => this.onClick(event));
    this.root.addEventListener("pointerover", ({ target }) =>
      this.hover(target.closest("[data-element], [data-token], [data-link]")),
    );
    this.root.addEventListener("pointerleave", () => this.hover(null));
    this.root.addEventListener("change", ({ target }) => {
      if (target.tagName !== "SELECT") return;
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
      if (key === "?" && target.tagName !== "INPUT") this.part("dialog").close();
      // Streamlit cannot see into our dialog, and would take a typed R or C for its own shortcut.
      return event.stopPropagation();
    }
    if (key.endsWith("Tab") || key === "Escape") this.isTabbing = key !== "Escape";
    const isTyping = target.matches?.("input, textarea, select") || document.querySelector(STREAMLIT_OVERLAY);
    const pressesControl = ["Enter", " "].includes(key) && target.matches?.("button, a") && this.isTabbing;
    const name = Object.keys(COMMANDS).find((candidate) => COMMANDS[candidate].keys.includes(key));
    if (!name || isTyping || pressesControl || event.altKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat || (COMMANDS[name].repeats && !this.session.isBusy)) this.run(name, key);
  }

  onClick(event) {
    const { target, shiftKey } = event;
    const button = target.closest("button");
    if (target.closest("dialog")) return;
    if (button && event.detail) this.root.focus(); // so that Enter accepts, rather than press this button again
    const row = target.closest("[data-link]");
    if (button?.dataset.command) this.run(button.dataset.command);
    else if (row && button)
      this.byMouse(() =>
        this.session.edit(withoutAll(linksOf(this.session.item), [this.links[row.dataset.link].source])),
      );
    else if (row) this.byMouse(() => this.selectLink(this.links[row.dataset.link]));
    else if (target.closest("#links, #penman") && target.closest("[data-element]")) {
      this.clickElement(target.closest("[data-element]").dataset.element, shiftKey);
    }
  }

  run(name, key) {
    const command = COMMANDS[name];
    if (command.atOnce) return this.session.item && command.run(this, key);
    this.session.inTurn(async () => {
      await command.run(this, key);
      this.highlight();
      if (this.selection.elements.length) this.graph.reveal(this.selection.elements.at(-1));
      for (const list of ["#sentence", "#links"]) {
        this.root.querySelector(`${list} .selected`)?.scrollIntoView({ block: "nearest" });
      }
    });
  }

  // A click is about what is on the page, so it does not wait its turn.
  byMouse(action) {
    if (!this.session.item) return;
    action();
    this.highlight();
  }

  clickElement(id, adding) {
    this.byMouse(() => (id ? this.selection.clickElement(id, adding) : this.selection.clear()));
  }

  accept() {
    const { elements, tokens } = this.selection;
    if (elements.length && tokens.length) throw new Refusal("Press L to make this link, or Esc to drop it.");
    return this.session.accept();
  }

  selectLink(link) {
    if (link) this.selection.selectLink(link);
  }

  selectDoubtful() {
    const doubtful = this.links.filter((link) => link.state === "doubtful");
    if (!doubtful.length) throw new Refusal("No link here is doubtful.");
    const at = doubtful.findIndex((link) => link.elements === this.selection.elements);
    this.selectLink(doubtful[(at + 1) % doubtful.length]);
  }

  switchOrder() {
    const { order, filter } = this.session;
    return this.session.arrange(order === "file" ? "least-sure" : "file", filter);
  }

  switchFilter() {
    const counts = filterCounts(this.corpus, this.session.progress);
    const names = Object.keys(FILTER_NAMES).filter((name) => counts[name] || name === this.session.filter);
    return this.session.arrange(this.session.order, names[(names.indexOf(this.session.filter) + 1) % names.length]);
  }

  togglePenman() {
    const penman = this.part("penman");
    penman.hidden = !penman.hidden;
    this.part("penman-toggle").setAttribute("aria-pressed", String(!penman.hidden));
  }

  hover(target) {
    this.hovered = target && { ...target.dataset };
    if (this.session.item) this.highlight();
  }

  // What the session needs from us.

  turnTo(item) {
    this.selection.clear();
    this.hovered = null;
    this.part("toast").hidden = true;
    this.graph.show(item);
    this.sentence.show();
    this.part("links").scrollTop = 0;
    this.redraw();
    clearTimeout(this.urlTimer);
    const query = new URLSearchParams({ corpus: this.corpus.name, item: item.label, by: this.annotator });
    const name = () => this.root.isConnected && history.replaceState(history.state, "", `?${query}`);
    // Browsers refuse a page that rewrites its URL many times a second.
    if (performance.now() - this.turnedAt < 350) this.urlTimer = setTimeout(name, 100);
    else name();
    this.turnedAt = performance.now();
  }

  redraw() {
    const { item } = this.session;
    this.links = decorate(linksOf(item), shownOf(item), isGold(currentOf(item).status));
    this.graph.paint(this.links);
    this.sentence.paint(item, this.links);
    this.part("links").replaceChildren(...linkRows(item, this.links));
    this.part("penman").replaceChildren(...penmanPieces(item, this.links));
    this.highlight();
    this.refreshBars();
  }

  refreshBars() {
    const { item, connection, progress, order, filter, undoSteps, redoSteps } = this.session;
    const { status } = currentOf(item);
    const counts = filterCounts(this.corpus, progress);
    const gold = counts.accepted + counts.changed;
    const setText = (id, text) => this.part(id).textContent !== text && (this.part(id).textContent = text);
    setText("label", item.label);
    setText("status", STATUS_NAMES[status]);
    setText("position", `record ${counted(item.position)} of ${counted(this.corpus.size)}`);
    setText("gold", `${counted(gold)} gold`);
    if (connection.trouble) closeConnectionDialog();
    const unsaved = connection.outbox.length;
    setText("saved", !unsaved ? "✓ Saved" : connection.trouble ? `${unsaved} not saved` : "Saving…");
    this.part("saved").className = unsaved && connection.trouble ? "late" : "";
    this.part("status").className = `status ${status}`;
    Object.assign(this.part("progress"), { max: this.corpus.readable, value: gold });
    for (const option of this.part("filter").options) {
      option.textContent = `${FILTER_NAMES[option.value]} (${counted(counts[option.value])})`;
    }
    if (!this.session.isBusy || this.root.getRootNode().activeElement?.tagName !== "SELECT") {
      [this.part("order").value, this.part("filter").value] = [order, filter];
    }
    this.root.querySelector("[data-command=undo]").disabled = !undoSteps.length;
    this.root.querySelector("[data-command=redo]").disabled = !redoSteps.length;
    this.part("scores").replaceChildren(...scoreRows(progress));
    this.replaceIfChanged("banners", banners(this.session, counts), item.id);
  }

  tell(message) {
    const toast = this.part("toast");
    Object.assign(toast, { textContent: message, hidden: false });
    clearTimeout(this.toastTimer);
    this.toastTimer = setTimeout(() => (toast.hidden = true), 2500 + 40 * message.length);
  }

  // Light what is pointed at or selected, on the sentence, the graph, the list and the text.
  highlight() {
    const { item } = this.session;
    const { element: id, token, link: index } = this.hovered ?? {};
    const { elements, tokens } = this.selection;
    const pointed = this.links.filter(
      (link, at) => String(at) === index || link.elements.includes(id) || link.tokens.includes(Number(token)),
    );
    const chosen = this.links.filter(
      (link) => overlaps(link.elements, elements) || (!elements.length && overlaps(link.tokens, tokens)),
    );
    const lit = [...pointed, ...chosen];
    const mark = (selector, isLit, isSelected) => {
      for (const part of this.root.querySelectorAll(selector)) {
        part.classList.toggle("lit", isLit(part.dataset));
        part.classList.toggle("selected", isSelected(part.dataset));
      }
    };
    const selectedTokens = [...tokens, ...this.sentence.dragged];
    mark(
      "[data-element]",
      (data) => data.element === id || lit.some((link) => link.elements.includes(data.element)),
      (data) => elements.includes(data.element),
    );
    mark(
      "[data-token]",
      (data) => lit.some((link) => link.tokens.includes(Number(data.token))),
      (data) => selectedTokens.includes(Number(data.token)),
    );
    mark(
      "[data-link]",
      (data) => lit.includes(this.links[data.link]),
      (data) => chosen.includes(this.links[data.link]),
    );
    this.replaceIfChanged(
      "hint",
      hintParts(item, this.selection, pointed, chosen, id && namesOf(item, [id])).filter(Boolean),
    );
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

// Streamlit calls this on mounting and again with every reply.
export default function ({ parentElement, data, setStateValue }) {
  let app = parentElement.workbench;
  if (app?.scope !== data.scope || !app.root.isConnected) {
    app?.close();
    const used = parentElement.querySelector(".workbench");
    parentElement.blank ??= used.cloneNode(true);
    const root = parentElement.blank.cloneNode(true);
    used.replaceWith(root);
    window.semalignWorkbench?.close();
    app = parentElement.workbench = window.semalignWorkbench = new Workbench(root, data);
  }
  app.corpus = data.corpus;
  app.session.connection.send = (request) => (app.root.isConnected ? setStateValue("request", request) : app.close());
  app.session.connection.receive(data.reply);
}
