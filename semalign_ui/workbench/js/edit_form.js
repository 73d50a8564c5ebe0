// The form in which a role, a concept or a value is typed, with the server's completions under it.

/** @import { Completion, Fields } from "./protocol.js" */
/** @import { Workbench } from "./workbench.js" */
import { buttonRow } from "./dialogs.js";
import { element, fill } from "./dom.js";
import { Refusal } from "./wording.js";

/**
 * What a form is about. `value` is the label that it changes, `proposed` one to start from, and `send` gets the text of each field.
 * @typedef {object} Subject
 * @property {string} title
 * @property {string} [value]
 * @property {string} [proposed]
 * @property {Fields<"complete">["field"][]} fields
 * @property {Partial<Fields<"complete">>} about
 * @property {(...texts: string[]) => unknown} send
 */

const FIELD_NAMES = { role: "Role", attribute: "Attribute", concept: "Concept", value: "Value" };

export class EditForm {
  /** @type {Subject | null} */
  #subject = null;
  /** By field, the completions, and whether anything has been typed. @type {{ choices: Completion[], isTyped: boolean }[]} */
  #states;
  #focused = 0;
  #asked = 0;
  /** Of the record that the subject is in. */
  #version = 0;
  #hasMoved = false;
  #isSuggested;
  #list = element("ul", { id: "completions", role: "listbox" });
  #refusal = element("p", { class: "refusal", role: "alert" });

  /**
   * Open at once, so that what is typed next lands here and is not taken for commands. The subject waits for its turn.
   * @param {Workbench} bench @param {number} size The number of fields. @param {() => Subject} subject
   * @param {boolean} isSuggested The last field is sure to get a suggestion, so Enter sends the form from any.
   */
  constructor(bench, size, subject, isSuggested = false) {
    this.bench = bench;
    this.#isSuggested = isSuggested;
    this.inputs = Array.from({ length: size }, (_, at) => this.#input(at));
    this.#states = this.inputs.map(() => ({ choices: [], isTyped: false }));
    const labels = this.inputs.map((input) => element("label", {}, element("span"), input));
    const buttons = buttonRow(bench.dialogs.closeButton("Cancel"), element("button", { class: "primary" }, "OK"));
    this.form = element(
      "form",
      { class: "edit-form" },
      element("div", { class: "fields" }, labels),
      this.#refusal,
      this.#list,
      buttons,
    );
    this.form.addEventListener("submit", (event) => this.#holdBackIfUnfinished(event));
    bench.dialogs.openForm("Edit the graph", this.form, () => this.#send());
    // On the window, since the bench lets no key go further while a dialog is open.
    window.addEventListener("keydown", this.#onKey, true);
    bench.act(() => this.#begin(subject));
  }

  /** @param {KeyboardEvent} event */
  #onKey = (event) => {
    if (!this.form.isConnected || !this.bench.dialogs.isOpen) window.removeEventListener("keydown", this.#onKey, true);
    else if (/^Arrow(Up|Down)$/.test(event.key) && !event.isComposing) {
      event.preventDefault();
      this.#move(event.key === "ArrowUp" ? -1 : 1);
    }
  };

  /** @param {() => Subject} subject */
  #begin(subject) {
    try {
      this.#subject = subject();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // The dialog stays, or the label that is being typed would be taken for commands.
      this.form.previousElementSibling?.replaceChildren(error.message);
      const ok = element("button", { class: "primary" }, "OK");
      fill(this.form, buttonRow(ok));
      return ok.focus();
    }
    this.#version = this.bench.session.item.version;
    const { title, fields } = this.#subject;
    const value = this.#subject.value ?? this.#subject.proposed;
    this.form.previousElementSibling?.replaceChildren(title);
    for (const [at, input] of this.inputs.entries()) input.previousElementSibling?.append(FIELD_NAMES[fields[at]]);
    if (value && !this.#states[0].isTyped) {
      this.inputs[0].value = value;
      this.inputs[0].select();
    }
    this.#refresh();
  }

  /** @param {number} at */
  #input(at) {
    const attributes = { role: "combobox", "aria-controls": "completions", "aria-expanded": "true", dir: "auto" };
    const input = element("input", { ...attributes, autocomplete: "off", spellcheck: "false", maxlength: 200 });
    input.addEventListener("input", () => {
      this.#states[at].isTyped = true;
      this.#refresh();
    });
    input.addEventListener("focus", () => {
      this.#focused = at;
      this.#paint();
    });
    return input;
  }

  /** Put the next or the previous completion in the field. @param {number} step */
  #move(step) {
    const [input, { choices }] = [this.inputs[this.#focused], this.#states[this.#focused]];
    const at = choices.findIndex(({ label }) => label === (input.value || input.placeholder));
    const isOwn = !this.#states[this.#focused].isTyped && input.value === this.#subject?.value && !this.#hasMoved;
    this.#hasMoved = true;
    const others = choices.filter(({ label }) => label !== input.value);
    const next = isOwn || at < 0 ? others.at(Math.min(step, 0)) : choices.at((at + step) % choices.length);
    if (next) this.#take(next.label);
  }

  /** @param {string} label */
  #take(label) {
    this.inputs[this.#focused].value = label;
    this.#paint();
    if (this.#focused < this.inputs.length - 1) this.#refresh(this.#focused + 1);
  }

  /** @param {number} at @returns {Fields<"complete">} */
  #question(at) {
    const { fields = [], about = {} } = this.#subject ?? {};
    const role = fields.length > 1 ? this.inputs[0].value || this.inputs[0].placeholder : (about.role ?? "");
    const typed = this.#states[at].isTyped ? this.inputs[at].value.toWellFormed() : "";
    const { id } = this.bench.session.item;
    return {
      item: id,
      field: fields[at],
      parent: "",
      element: "",
      tokens: [],
      ...about,
      role: role.toWellFormed(),
      typed,
    };
  }

  /** Ask for the completions of a field and of those after it. An answer that a later one overtakes is dropped. */
  async #refresh(from = this.#focused) {
    const asked = ++this.#asked;
    for (let at = from; this.#subject && at < this.inputs.length; at++) {
      const answer = await this.bench.session.connection.ask("complete", this.#question(at));
      if (asked !== this.#asked || !this.form.isConnected) return;
      const choices = "refused" in answer ? [] : answer.choices;
      this.#states[at].choices = choices;
      this.inputs[at].placeholder = (!this.#subject.value && choices[0]?.label) || "";
      this.#paint();
    }
  }

  #paint() {
    const input = this.inputs[this.#focused];
    /** @param {Completion} choice */
    const option = ({ label, description, uses }) =>
      element(
        "li",
        {
          role: "option",
          "aria-selected": String(label === (input.value || input.placeholder)),
          onclick: () => choose(label),
        },
        element("bdi", {}, label),
        element("span", { title: description }, description),
        uses > 0 && element("small", { title: "Times used" }, uses),
      );
    const choose = (/** @type {string} */ label) => {
      this.#take(label);
      this.#states[this.#focused].isTyped = true;
      this.form.requestSubmit();
    };
    fill(this.#list, this.#states[this.#focused].choices.map(option));
    this.#list.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }

  /** Enter goes on to a field that is empty and has no words to take a suggestion from. @param {SubmitEvent} event */
  #holdBackIfUnfinished(event) {
    const next = this.inputs[this.#focused + 1];
    if (!this.#subject || !next || next.value || this.#isSuggested) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    next.focus();
  }

  /** An empty field stands for its first completion. */
  async #send() {
    if (!this.#subject) return;
    this.#asked++;
    for (const [at, input] of this.inputs.entries()) {
      if (input.value.trim() || this.#subject.value) continue;
      const isShown = input.placeholder && !this.#states.slice(0, at).some((state) => state.isTyped);
      const first = async () => (await this.bench.session.ask("complete", this.#question(at))).choices[0]?.label;
      input.value = (isShown ? input.placeholder : await first()) ?? "";
    }
    const texts = this.inputs.map((input) => input.value.trim().toWellFormed());
    if (this.bench.session.item.version !== this.#version) {
      throw new Refusal("Someone has changed this record meanwhile. Look at it, and make your edit again.");
    }
    try {
      if (texts[0] !== this.#subject.value) await this.#subject.send(...texts);
    } catch (error) {
      const { item, isEditPending } = this.bench.session;
      const isAboutTheText = error instanceof Refusal && !isEditPending && item.version === this.#version;
      if (!isAboutTheText || this.bench.dialogs.isOpen) throw error;
      this.#reopen(this.#subject.title, error.message);
      throw new Refusal(); // drops the keys that wait, and the form says why
    }
  }

  /** Show the form as it was sent, so that a slip costs one correction. @param {string} title @param {string} refusal */
  #reopen(title, refusal) {
    const input = this.inputs[this.#focused];
    this.#refusal.textContent = refusal;
    this.bench.dialogs.open(title, this.form);
    window.addEventListener("keydown", this.#onKey, true);
    input.focus();
  }
}
