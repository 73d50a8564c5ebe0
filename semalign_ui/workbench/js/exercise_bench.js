// The bench on which a lesson is worked. Drafts travel as decisions, with the replies to questions in their note.
// It knows of a solution only what the server has said.

const exerciseCommand = (keys, help, run) => ({ group: "Exercise", only: "exercise", keys, help, run });
const EXERCISE_COMMANDS = {
  check: exerciseCommand(["Enter"], "Check, or go on", (app) => app.checkOrGoOn()),
  hint: exerciseCommand(["H"], "A hint", (app) => app.takeHint()),
  solution: exerciseCommand(["S"], "The solution, or back to your answer", (app) => app.toggleSolution()),
  restart: exerciseCommand(["B"], "Start this exercise again", (app) => app.restart()),
  stepBack: exerciseCommand(["P", "PageUp"], "The step before", (app) => app.move(-1)),
  stepOn: exerciseCommand(["N", "PageDown"], "The next step", (app) => app.move(1)),
};
Object.assign(COMMANDS, EXERCISE_COMMANDS);

const LINK_COMMANDS = ["node", "word", "numbered", "role", "link", "merge", "hide", "unlink", "deselect"];
const EDITS = ["undo", "redo", "restart", ...LINK_COMMANDS];
const isDone = ({ state }) => !["open", "tried"].includes(state);

class ExerciseBench extends LinkBench {
  collection = "lesson";
  doubleClickMs = 0; // nothing becomes gold here, so the browser's own count of clicks is enough
  mouseHelp =
    "Mouse: click a node, then click or drag its words. Shift-click adds a node to the selection. A click takes a " +
    "node's whole link, and a second click just that node. Drag the graph to pan, and scroll to zoom.";

  constructor(root, data) {
    super(root, data, data.corpus.isSet ? ["exercise", "set"] : ["exercise"]);
    const views = Object.keys(this.commands).filter((name) => COMMANDS[name].group === "View");
    const kept = [...Object.keys(EXERCISE_COMMANDS), ...EDITS, ...views];
    this.commands = Object.fromEntries(kept.map((name) => [name, COMMANDS[name]]));
    for (const name of ["undo", "redo"]) this.commands[name] = { ...COMMANDS[name], group: "Exercise" };
    this.following = data.following;
    this.rebuild();
    root.addEventListener("input", ({ target }) => this.reply(target, target.value.trim().toWellFormed()));
    root.addEventListener("keydown", (event) => {
      if (!event.target.matches("input")) return;
      event.stopPropagation(); // Streamlit would take a typed R or C for its own shortcut
      if (event.key !== "Enter" || event.isComposing) return;
      root.focus();
      this.run("check");
    });
  }

  // Put a lesson's bars in place of the reviewer's, and its text beside the sentence.
  rebuild() {
    const check = commandButton("check", element("span", { id: "check-label" }));
    check.classList.add("primary");
    this.root
      .querySelector("header")
      .replaceChildren(
        element("button", { onclick: () => this.act(() => this.leave("")) }, "← All lessons"),
        element("b", { id: "lesson" }, this.corpus.title),
        element("nav", { id: "steps", "aria-label": "Steps" }),
        this.part("saved"),
      );
    this.root
      .querySelector("footer")
      .replaceChildren(
        commandButton("stepBack", "Back"),
        commandButton("hint", element("span", { id: "hint-label" })),
        commandButton("solution", element("span", { id: "solution-label" })),
        commandButton("undo", "Undo"),
        commandButton("restart", "Start again"),
        commandButton("help", "Keys"),
        element("span", { id: "outcome", role: "status" }),
        check,
      );
    const coach = element("section", { class: "pane", id: "coach", tabindex: 0, "aria-label": "The lesson" });
    this.root.querySelector("main").prepend(coach);
    this.part("sentence").after(element("p", { id: "translation" }));
    this.part("graph").after(element("div", { id: "notations" }));
  }

  get isEditable() {
    return !this.session.item.isExample && !this.showsSolution;
  }

  get replies() {
    const { item } = this.session;
    const given = JSON.parse(currentOf(item).note || "[]");
    return item.questions.map((_, index) => given[index] ?? "");
  }

  // A mark holds for as long as its link or reply is left as it was checked.
  get replyMarks() {
    const marks = this.session.item.marking?.replies ?? [];
    return this.replies.map((reply, index) => (marks[index]?.reply === reply ? marks[index] : null));
  }

  get isAsChecked() {
    const { item } = this.session;
    const checked = item.marking?.links.filter((mark) => mark.verdict !== "missing");
    const made = linksOf(item).filter((link) => item.kinds.includes(link.kind));
    return Boolean(checked) && sameLinks(checked, made.flatMap(asMarked)) && this.replyMarks.every(Boolean);
  }

  get verdicts() {
    const { links, replies } = this.session.item.marking;
    return [...links, ...replies].map((mark) => mark.verdict);
  }

  get mayGoOn() {
    return !this.isEditable || (this.isAsChecked && this.verdicts.every((verdict) => verdict === "right"));
  }

  get legend() {
    if (!this.isEditable || !this.session.item.marking) return { proposed: "linked", unaligned: "unaligned" };
    return Object.fromEntries(
      Object.entries(VERDICT_LOOKS).map(([name, look]) => [look, `${VERDICT_SIGNS[name]} ${name}`]),
    );
  }

  decorated(item) {
    const links = this.isEditable ? linksOf(item) : item.help.solution.links;
    const marks = (this.isEditable && item.marking?.links) || [];
    const marked = (link, { verdict, why }, name) => ({
      ...link,
      verdict,
      why,
      look: VERDICT_LOOKS[verdict],
      badge: name.replace("•", "") + VERDICT_SIGNS[verdict],
      reason: prose("span", {}, why).textContent,
    });
    const shown = decorate(links, links, false).map((link, index) => {
      if (item.notation) link.badge = "•"; // a link's number would be taken for a word's
      const own = asMarked(link).map((part) => marks.find((mark) => linkKey(mark) === linkKey(part)));
      if (own.every(Boolean)) return marked(link, own.find((mark) => mark.verdict === "wrong") ?? own[0], link.badge);
      const why = item.kinds.includes(link.kind) ? link.why : "Links of this kind are not marked here.";
      const look = `c${UNMARKED_COLOURS[index % UNMARKED_COLOURS.length]} proposed`;
      return { ...link, why, look, reason: describeLink(item, link) };
    });
    const isStillMissing = (mark) =>
      mark.verdict === "missing" && !links.some((link) => overlaps(link.elements, mark.elements));
    return [...shown, ...marks.filter(isStillMissing).map((mark) => marked(mark, mark, ""))];
  }

  show(item) {
    super.show(item);
    this.showsSolution = false;
    Object.assign(this.session, { undoSteps: [], redoSteps: [] }); // undo never leaves the exercise
    this.part("sentence").lang = item.language;
    this.part("sentence").classList.toggle("numbered", Boolean(item.notation));
    this.part("translation").textContent = item.translation;
    this.part("coach").replaceChildren(
      element("small", {}, item.isExample ? "Example" : "Exercise"),
      element("h2", {}, item.title),
      prose("div", {}, item.text),
      ...item.questions.map(questionForm),
      element("div", { id: "given-hints", "aria-live": "polite" }),
    );
    this.part("given-hints").content = "";
    this.part("coach").scrollTop = 0;
    if (item.notation) markAddresses(this.graph, item, item.addresses[item.notation]);
  }

  paint(item) {
    super.paint(item);
    const { isEditable, links } = this;
    this.root.classList.toggle("reading", !isEditable);
    this.part("links").replaceChildren(...markedRows(item, links, isEditable));
    const notations = item.notation === "isi" && !isEditable ? ["isi", "jamr"] : [item.notation].filter(Boolean);
    this.part("notations").replaceChildren(
      ...notations.map((name) => notationLine(name, item, links, item.addresses[name])),
    );
    const marks = isEditable ? this.replyMarks : item.help.solution.replies;
    this.root.querySelectorAll(".question").forEach((form, index) => {
      paintQuestion(form, isEditable ? this.replies[index] : marks[index].reply, marks[index], isEditable);
    });
    this.replaceIfChanged("given-hints", hintBoxes(item.help));
  }

  highlight() {
    super.highlight();
    const { elements, tokens } = this.selection;
    if (elements.length || tokens.length) return;
    this.replaceIfChanged("hint", [element("span", { class: "words" }, "Click a node, then its words.")]);
  }

  refreshBars() {
    const { item, connection, progress, undoSteps } = this.session;
    const { hints, hintCount, hintRefusal, solutionRefusal } = item.help;
    const texts = {
      "check-label": !this.mayGoOn ? "Check" : item.id === progress.steps.at(-1).id ? "Finish" : "Next",
      "hint-label": hints.length < hintCount ? `Hint (${hintCount - hints.length} left)` : "Hint",
      "solution-label": this.showsSolution ? "Your answer" : "Solution",
      outcome: this.outcome(),
    };
    for (const [id, text] of Object.entries(texts)) this.setText(id, text);
    this.refreshSaved();
    this.part("outcome").className = !this.isEditable || !this.isAsChecked ? "" : this.mayGoOn ? "good" : "bad";
    // A refused button stays clickable, so that it can say why.
    const refused = {
      stepBack: item.id === progress.steps[0].id,
      hint: hintRefusal,
      solution: solutionRefusal,
      undo: !this.isEditable || !undoSteps.length,
      restart: !this.isEditable,
    };
    for (const [command, why] of Object.entries(refused)) {
      const button = this.root.querySelector(`footer [data-command=${command}]`);
      button.setAttribute("aria-disabled", String(Boolean(why)));
      button.hidden = item.isExample && command !== "stepBack";
    }
    const trouble = `${connection.trouble}. Your links are kept in this browser, and are saved as soon as it is back.`;
    const outage = connection.trouble ? [element("div", { class: "banner" }, trouble)] : [];
    this.replaceIfChanged("banners", [...refusalBanners(this.session), ...outage]);
    this.replaceIfChanged("steps", stepButtons(progress.steps, item));
  }

  outcome() {
    const { item } = this.session;
    if (!this.isEditable) return item.isExample ? "" : "This is the solution.";
    if (!this.isAsChecked) return item.marking ? "Changed since the last check." : "";
    return this.mayGoOn ? "✓ All correct!" : `${tally(this.verdicts)}. Mend it and check again.`;
  }

  turnTo(item) {
    super.turnTo(item);
    this.root.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  run(name, key) {
    const edit = () => (this.isEditable ? COMMANDS[name].run(this, key) : name === "deselect" || this.refuseEdit());
    if (EDITS.includes(name)) this.act(edit);
    else super.run(name, key);
  }

  byMouse(action) {
    super.byMouse(() => (this.isEditable ? action() : this.refuseEdit()));
  }

  refuseEdit() {
    const { isExample } = this.session.item;
    throw new Refusal(
      isExample ? "This one is done for you. Press Next for your turn." : "Press “Your answer” to change links.",
    );
  }

  clickElement(id, adding) {
    if (id || this.isEditable) super.clickElement(id, adding);
  }

  clickInside(target, adding) {
    const { step } = target.closest("[data-step]")?.dataset ?? {};
    if (step) this.act(() => this.session.visit(step));
    else if (target.dataset.choice) this.reply(target, target.dataset.choice);
    else super.clickInside(target, adding);
  }

  reply(field, text) {
    const { item } = this.session;
    const replies = this.replies.with(Number(field.closest("[data-question]").dataset.question), text);
    const changes = { status: "draft", links: linksOf(item), shown: shownOf(item), note: JSON.stringify(replies) };
    this.byMouse(() => this.session.decide(item, "edit", changes));
  }

  restart() {
    const { item } = this.session;
    this.selection.clear();
    item.marking = null;
    this.session.decide(item, "edit", { status: "draft", links: item.proposal, shown: item.proposal, note: "" });
    this.redraw();
  }

  // An answer that comes late still counts.
  request(kind, details) {
    const { item, connection } = this.session;
    const answered = connection.ask({ kind, item: item.id, ...details }).then((answer) => {
      if (!answer.refused) Object.assign(item, answer);
      if (item === this.session.item) this.redraw();
      return answer;
    });
    return this.session.patiently(answered);
  }

  async checkOrGoOn() {
    if (this.mayGoOn) return this.move(1);
    const { item } = this.session;
    this.refuseHalfMadeLink();
    if (!this.replies.every(Boolean)) {
      this.root.querySelectorAll(".question")[this.replies.indexOf("")].scrollIntoView({ block: "nearest" });
      throw new Refusal("There is a question to answer too, on the left. A guess will do.");
    }
    this.selection.clear();
    await this.request("check", { links: linksOf(item), note: currentOf(item).note });
    this.part("links").scrollTop = 0;
    [...this.root.querySelectorAll(".question")].at(-1)?.scrollIntoView({ block: "nearest" });
  }

  async takeHint() {
    const { isExample, help } = this.session.item;
    if (isExample) this.refuseEdit();
    await this.request("hint", { number: help.hints.length + 1 });
    this.part("given-hints").scrollIntoView({ block: "nearest" });
  }

  async toggleSolution() {
    const { isExample, help } = this.session.item;
    if (isExample) this.refuseEdit();
    if (!help.solution) await this.request("solution");
    this.showsSolution = !this.showsSolution;
    this.selection.clear();
    this.redraw();
  }

  move(side) {
    const { steps } = this.session.progress;
    const next = steps[steps.findIndex(({ id }) => id === this.session.item.id) + side];
    return next ? this.session.visit(next.id) : side > 0 && this.showEnd();
  }

  showEnd() {
    const { steps, firstScore } = this.session.progress;
    const left = steps.filter((step) => !isDone(step));
    const go = (label, action, isPrimary) => {
      const onclick = () => {
        this.part("dialog").close();
        this.act(action);
      };
      return element("button", { onclick, class: isPrimary && "primary", autofocus: isPrimary && "" }, label);
    };
    const onward = left.length
      ? go(`Go to “${left[0].title}”`, () => this.session.visit(left[0].id), true)
      : this.following && go(`Next: ${this.following.title}`, () => this.leave(this.following.key), true);
    const score = `Your first checks scored ${Math.round(100 * firstScore)}%.`;
    this.dialogs.open(
      left.length ? `${plural(left.length, "exercise")} still to finish` : `You have finished “${this.corpus.title}”`,
      element(
        "p",
        {},
        left.length ? "An exercise is finished once it is right, or you have seen its solution." : score,
      ),
      element(
        "div",
        { class: "buttons" },
        go("All lessons", () => this.leave(""), !onward),
        onward,
      ),
    );
  }

  leave(to) {
    return this.session.patiently(this.session.connection.ask({ kind: "leave", to }));
  }
}

// As the server counts links: only a fragment is one, and the others go element by element.
function asMarked(link) {
  return link.kind === "subgraph" ? [link] : link.elements.map((id) => ({ ...link, elements: [id] }));
}
