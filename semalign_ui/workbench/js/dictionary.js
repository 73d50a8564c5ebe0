// Decisions on many rows: the dictionary, where a name gets one spelling, and accepting all below a risk.

const TYPING_PAUSE_MS = 200;

class DictionaryView {
  constructor(bench) {
    Object.assign(this, { bench, session: bench.session, dialogs: bench.dialogs, risk: 2 });
  }

  input(attributes, onChange) {
    const input = element("input", attributes);
    input.addEventListener("input", () => {
      clearTimeout(input.timer);
      input.timer = setTimeout(onChange, TYPING_PAUSE_MS);
    });
    return input;
  }

  open(english) {
    this.search = this.input(
      { type: "search", placeholder: "Find a name or a spelling", "aria-label": "Find a name" },
      () => this.list(),
    );
    this.typed = this.input({ lang: "zh", placeholder: "Another spelling", "aria-label": "Another spelling" }, () =>
      this.choose(this.english),
    );
    this.overrule = this.input({ type: "checkbox" }, () => this.choose(this.english));
    [this.entries, this.spellings, this.examples] = ["entries", "spellings", "examples"].map((id) =>
      element("div", { id }),
    );
    this.outcome = element("span", { class: "spring", role: "status", id: "outcome" });
    const overrule = element("label", {}, this.overrule, " Also change rows that are already decided");
    this.dialogs.open(
      "Dictionary",
      element(
        "div",
        { class: "dictionary" },
        element("section", {}, this.search, this.entries),
        element("section", {}, this.spellings, element("div", { class: "more" }, this.typed, overrule), this.examples),
      ),
      element("div", { class: "buttons" }, this.outcome, this.dialogs.closeButton()),
    );
    this.choose(english);
    this.list();
  }

  async list() {
    const { entries, total } = await this.session.connection.ask({ kind: "dictionary", search: this.search.value });
    const row = ({ english, spellings, undecided, risk }) => {
      const written = spellings.map(([spelling, count]) => `${spelling || "(none)"} ${counted(count)}`).join(" · ");
      return element(
        "button",
        { "data-english": english, onclick: () => this.choose(english) },
        element("b", {}, english),
        chinese(written),
        element("small", {}, undecided ? `${counted(undecided)} open, risk ${riskText(risk)}` : "✓"),
      );
    };
    const rest = total > entries.length && `The riskiest ${entries.length} of ${counted(total)} names.`;
    this.entries.replaceChildren(
      ...entries.map(row),
      element("p", { class: "quiet" }, total ? rest : "No name matches."),
    );
    this.markChosen();
  }

  markChosen() {
    for (const row of this.entries.children) row.classList.toggle("chosen", row.dataset.english === this.english);
  }

  async choose(english) {
    if (english !== this.english) this.typed.value = "";
    this.english = english;
    this.markChosen();
    const overrule = this.overrule.checked;
    const question = { kind: "entry", english, typed: this.typed.value.trim().toWellFormed(), overrule };
    const { spellings, examples, total } = await this.session.connection.ask(question);
    const row = ({ spelling, count, reached, changes }) => {
      const apply = () => this.apply({ batch: "spelling", english, spelling, overrule });
      const cells = [
        [chinese(spelling, { class: "spelling" }), spelling === english && element("small", {}, " the English")],
        `now in ${counted(count)}`,
        reached ? `would change ${counted(changes)}, confirm ${counted(reached - changes)}` : "fits no open row",
        element(
          "button",
          { disabled: !reached, onclick: apply, "data-spelling": spelling },
          `Apply to ${counted(reached)}`,
        ),
      ];
      return tableRow(cells);
    };
    const title = element("h3", {}, `${english}: ${plural(total, "occurrence")}`);
    this.spellings.replaceChildren(title, element("table", {}, spellings.map(row)));
    this.examples.replaceChildren(...examples.map((example) => this.exampleRow(example)));
  }

  exampleRow({ label, zh, spelling, risk, is_decided: isDecided }) {
    const visit = () => {
      this.dialogs.dialog.close();
      this.bench.act(() => this.session.goTo(label));
    };
    const [before, ...after] = spelling ? zh.split(spelling) : [zh];
    const marked = after.length ? [before, element("mark", {}, spelling), after.join(spelling)] : [zh];
    const standing = isDecided ? "✓" : spelling ? riskText(risk) : "";
    return element(
      "button",
      { onclick: visit, title: `Go to ${label}` },
      chinese(marked),
      element("small", {}, standing),
    );
  }

  // A toast would lie behind the dialog, so the outcome is told inside it. Until the spellings have been counted
  // again, their buttons offer what has been done already.
  inDialog(action) {
    const { outcome, spellings } = this;
    spellings.inert = true;
    outcome.replaceChildren("Working…");
    this.bench.act(async () => {
      try {
        outcome.replaceChildren(...(await action()));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        outcome.replaceChildren(error.message);
      } finally {
        this.choose(this.english).finally(() => (spellings.inert = false));
        this.list();
      }
    });
  }

  apply(batch) {
    if (this.spellings.inert) return;
    this.inDialog(async () => {
      const changed = await this.session.decideMany(batch);
      const undo = () => this.inDialog(() => this.session.reverse("undo").then(() => ["Undone."]));
      const told = `${batch.english} is ${batch.spelling} in ${plural(changed, "row")}. `;
      return changed ? [told, element("button", { onclick: undo }, "Undo")] : ["No row was left to change."];
    });
  }

  askRisk() {
    if (this.session.progress.isShare) return this.bench.tell("Rows that are assigned to you are for you to read.");
    const button = element("button", { class: "primary", disabled: true }, "Accept");
    const count = async () => {
      const asked = (this.risk = input.value);
      const answer = input.checkValidity()
        ? await this.session.connection.ask({ kind: "below", risk: asked / 100 })
        : {};
      if (asked !== input.value) return;
      button.textContent = `Accept ${plural(answer.count ?? 0, "row")}`;
      button.disabled = !answer.count;
    };
    const input = this.input(
      { type: "number", min: 0, max: 100, step: "any", required: "", value: this.risk, autofocus: "" },
      count,
    );
    input.addEventListener("input", () => (button.disabled = true));
    const form = element(
      "form",
      { class: "risk-form" },
      element("label", {}, "Risk below ", input, " %"),
      element(
        "p",
        {},
        "Rows that you have not touched are recorded as accepted unseen. They count as gold, but not towards the scores. One undo takes them all back.",
      ),
      element("p", {}, "A row's risk is that any of its names is wrong. Rows at 100% are always left for you to read."),
      element("div", { class: "buttons" }, this.dialogs.closeButton("Cancel"), button),
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.dialogs.dialog.close();
      this.bench.act(async () => {
        const changed = await this.session.decideMany({ batch: "below", risk: input.value / 100 });
        this.bench.tell(`${plural(changed, "row")} accepted unseen. Z undoes.`);
      });
    });
    this.dialogs.open("Accept all below a risk", form);
    input.select();
    count();
  }
}
