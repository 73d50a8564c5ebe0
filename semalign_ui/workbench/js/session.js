// The queue, the decisions and undo. Items ahead are loaded early and decisions apply at once, so turning a
// page needs no server trip.

const AHEAD = 10;
const BEHIND = 3;
const PATIENCE_MS = 5000;
const FIRST_GLANCE_MS = 1500;
const UNTOUCHED = { uid: null, status: "todo", links: null, shown: null, note: "" };

const isGold = (status) => ["accepted", "changed", "unseen"].includes(status);
const currentOf = (item) => item.history.findLast((decision) => !decision.stale) ?? UNTOUCHED;
const shownOf = (item) => currentOf(item).shown ?? item.proposal;
const linksOf = (item) => currentOf(item).links ?? item.proposal;
// A ruling that the annotators have since departed from has disputes of its own.
const disputesOf = (item) => currentOf(item).reopening?.disputes ?? item.disputes;
const sameState = (one, other) =>
  one.status === other.status && one.note === other.note && sameLinks(one.links ?? [], other.links ?? []);
const markKey = (link) => JSON.stringify([linkKey(link), isOpen(link), link.detail ?? ""]);
const sameMarks = (one, other) => String((one ?? []).map(markKey).sort()) === String((other ?? []).map(markKey).sort());

class Refusal extends Error {}

class Session {
  constructor(scope, view) {
    Object.assign(this, { view, items: new Map(), list: [], index: 0, order: "file", filter: "all", cursor: null });
    Object.assign(this, { undoSteps: [], redoSteps: [], waiting: [], progress: null });
    Object.assign(this, { conflicts: new Map(), refusals: new Map() }); // by item
    this.connection = new Connection(scope, this);
  }

  async start(label) {
    this.isBusy = true;
    const answer = await this.connection.ask({ kind: "start", label });
    Object.assign(this, { order: answer.order, filter: answer.filter, undoSteps: answer.undo, redoSteps: answer.redo });
    if (!answer.items.length) return this.view.showEmpty();
    await this.restartAt(answer.items[0]);
    if (answer.notice) this.view.tell(answer.notice);
    this.isBusy = false;
  }

  // Run actions one after another, so that a key pressed during a page turn waits for its page.
  async inTurn(action) {
    if (!this.item) return;
    this.waiting.push(action);
    if (this.isBusy) return;
    this.isBusy = true;
    try {
      while (this.waiting.length) await this.waiting.shift()();
    } catch (error) {
      this.waiting = [];
      if (!(error instanceof Refusal)) throw error;
      this.view.tell(error.message);
    } finally {
      this.isBusy = false;
    }
  }

  // Keys are not kept for long: they would accept sentences that nobody has seen.
  async patiently(promise) {
    const giveUp = () => ({ refused: `${this.connection.trouble || "The server is not answering"}.` });
    const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS)).then(giveUp);
    const answer = await Promise.race([promise, late]);
    if (answer?.refused) throw new Refusal(answer.refused);
    return answer;
  }

  async load(id) {
    if (!this.items.has(id)) await this.patiently(this.connection.ask({ kind: "load", item: id }));
    if (!this.items.has(id)) throw new Refusal("That record has been replaced or reassigned. Reload the page.");
    return this.items.get(id);
  }

  async restartAt(id) {
    await this.load(id);
    Object.assign(this, { list: [id], ends: {}, extending: {} });
    await this.show(0);
  }

  async show(index) {
    const id = this.list[index];
    this.item = await this.load(id);
    this.index = this.list.indexOf(id);
    Object.assign(this, { isPastEnd: false, shownAt: performance.now(), workedFrom: performance.now() });
    this.view.turnTo(this.item);
    const near = this.list.slice(Math.max(0, this.index - 2 * BEHIND), this.index + 2 * AHEAD);
    const unsaved = this.connection.outbox.map((decision) => decision.item);
    for (const held of this.items.keys()) if (!near.includes(held) && !unsaved.includes(held)) this.items.delete(held);
    if (this.list.length - 1 - this.index < AHEAD) this.extend(1);
    if (this.index < BEHIND) this.extend(-1);
    for (const side of [-1, 1]) {
      const beside = this.list[this.index + side];
      if (beside && !this.items.has(beside)) this.connection.ask({ kind: "load", item: beside });
    }
    this.connection.poke();
  }

  // Items stay in the list once they stop matching the filter, so that Previous retraces the annotator's steps.
  extend(side) {
    const { list, ends, extending, order, filter } = this;
    if (ends[side]) return null;
    const limit = side > 0 ? Math.max(1, AHEAD - (list.length - 1 - this.index)) : BEHIND;
    const question = { kind: "following", item: list.at(side > 0 ? -1 : 0), backwards: side < 0, limit, order, filter };
    extending[side] ??= this.connection.ask(question).then(({ items }) => {
      extending[side] = null;
      ends[side] = items.length < limit;
      if (side > 0) list.push(...items);
      else list.unshift(...items.reverse());
      if (list === this.list) this.index = list.indexOf(this.item.id);
    });
    return extending[side];
  }

  async step(side) {
    if (!this.list[this.index + side]) await this.patiently(this.extend(side));
    if (this.list[this.index + side]) return this.show(this.index + side);
    if (side < 0) return this.view.tell("This is the start of the queue.");
    this.isPastEnd = true;
    this.changed();
  }

  async goTo(label) {
    const { items } = await this.patiently(this.connection.ask({ kind: "find", label }));
    await this.visit(items[0]);
  }

  visit(id) {
    return this.list.includes(id) ? this.show(this.list.indexOf(id)) : this.restartAt(id);
  }

  async arrange(order, filter) {
    const question = { kind: "following", item: null, backwards: false, limit: 1, order, filter };
    const staysHere = filter === "all" && (order === this.order || order === "file");
    try {
      const [first] = staysHere ? [this.item.id] : (await this.patiently(this.connection.ask(question))).items;
      if (!first) throw new Refusal(`Nothing is ${filter === "todo" ? "left to review" : filter}.`);
      Object.assign(this, { order, filter });
      await this.restartAt(first);
    } finally {
      this.changed();
    }
  }

  decide(item, action, changes, reverses = null) {
    this.view.gestures.spend();
    const before = currentOf(item);
    const { status, links, shown, note } = { ...before, ...changes };
    const { reopening } = reverses || action === "restore" ? changes : before;
    const staysUnseen = status === "unseen" && !["edit", "accept"].includes(action);
    const settled = isGold(status) && !staysUnseen ? (sameLinks(links, shown) ? "accepted" : "changed") : status;
    const decision = {
      uid: newUid(),
      item: item.id,
      action,
      status: settled,
      links,
      shown,
      note,
      base: before.uid,
      reverses,
      version: item.version,
      seconds: (performance.now() - this.workedFrom) / 1000,
    };
    const isNews = !sameState(before, decision) || !sameMarks(before.links, links) || item.isReopened;
    if (!isNews && action !== "restore" && !reverses) return;
    item.isReopened = false;
    this.workedFrom = performance.now();
    item.history.push({ ...decision, reopening, at: new Date().toISOString() });
    if (!reverses) {
      this.undoSteps.push([item.id, decision.uid]);
      this.redoSteps = [];
    }
    this.conflicts.delete(item.id);
    this.connection.save(decision);
    this.view.redraw();
  }

  edit(links) {
    const { item } = this;
    const { status, note } = currentOf(item);
    if (this.view.isSameEdit(links, linksOf(item))) return;
    const stays = (isGold(status) && this.view.canBeGold(links)) || status === "flagged";
    const changes = { status: stays ? status : "draft", note: status === "unseen" ? "" : note };
    this.decide(item, "edit", { links, shown: shownOf(item), ...changes });
  }

  accept(links = linksOf(this.item)) {
    const { item } = this;
    this.decide(item, "accept", { status: "accepted", links, shown: shownOf(item), note: "" });
    return this.step(1);
  }

  // Decide many items in one step, and give how many that changed. Only the server knows which they are.
  async decideMany(batch) {
    const uid = newUid();
    const started = performance.now();
    const outcome = await new Promise((resolve) => {
      this.batch = { uid, resolve };
      this.connection.save({ ...batch, uid });
    });
    if (performance.now() - started > PATIENCE_MS) this.waiting = [];
    if (outcome.refused) throw new Refusal(outcome.refused);
    if (outcome.changed && !batch.reverses) {
      this.undoSteps.push([null, uid]);
      this.redoSteps = [];
    }
    await this.restartAt(this.item.id); // what lay ahead may no longer match the filter
    return outcome.changed;
  }

  skip() {
    const { item } = this;
    const { status } = currentOf(item);
    const isUndisputed = this.view.isAdjudicating && !item.disputes.length && !Object.keys(item.flags).length;
    if (status === "draft" || (status === "todo" && !isUndisputed)) this.decide(item, "skip", { status: "skipped" });
    return this.step(1);
  }

  flag(note) {
    this.decide(this.item, "flag", { status: "flagged", note });
    return this.step(1);
  }

  restore(decision) {
    this.decide(this.item, "restore", decision);
  }

  async reverse(action) {
    const [from, to] = action === "undo" ? ["undoSteps", "redoSteps"] : ["redoSteps", "undoSteps"];
    if (!this[from].length) return this.view.tell(`Nothing to ${action}.`);
    const [id, uid] = this[from].at(-1);
    if (id === null) {
      const changed = await this.decideMany({ batch: action, reverses: uid });
      this[to].push(this[from].pop());
      this.changed();
      return this.view.tell(`${action === "undo" ? "Undone" : "Redone"} on ${plural(changed, "row")}.`);
    }
    if (id !== this.item.id) await this.visit(id);
    const { item } = this;
    const step = this[from].pop();
    const done = item.history.find((decision) => decision.uid === uid);
    const before = item.history.find((decision) => decision.uid === done?.base) ?? UNTOUCHED;
    const [expected, wanted] = action === "undo" ? [done, before] : [before, done];
    if (!done || !sameState(currentOf(item), expected)) {
      throw new Refusal(`This has been changed elsewhere since, so there was no ${action}. Press H for its history.`);
    }
    this[to].push(step);
    this.isPastEnd = false;
    this.decide(item, action, wanted, uid);
  }

  // What the connection needs from us.

  situation() {
    const { order, filter, cursor } = this;
    const held = [...this.items.values()].map((item) => [item.id, item.version]);
    return { order, filter, cursor, held, bookmark: this.item?.label ?? "" };
  }

  replied(request, reply) {
    Object.assign(this, { cursor: reply.cursor, progress: reply.progress });
    const stale = new Set();
    reply.results.forEach((result, index) => {
      const { saved, refused } = result;
      const { uid, item: id, batch } = request.decisions[index];
      if (batch) return this.batchAnswered(uid, result);
      if (saved) this.view.saved(this.items.get(id), saved);
      if (saved) this.refusals.delete(id);
      if (saved && !saved.stale) return;
      this.undoSteps = this.undoSteps.filter((step) => step[1] !== uid);
      stale.add(id);
      const item = this.items.get(id);
      if (refused && item) item.history = item.history.filter((decision) => decision.uid !== uid);
      if (refused) this.refusals.set(id, { label: item?.label, why: refused });
      if (refused && item && item === this.item) this.view.redraw();
    });
    for (const fresh of reply.items) {
      // The page changes under the annotator's eyes only to show a conflict, a repair or a batch, or just after it
      // has turned, when the fix made on the page before has improved its proposal.
      const isShown = fresh.id === this.item?.id;
      const isFresh = performance.now() - this.shownAt < FIRST_GLANCE_MS && !this.item.history.length;
      const known = new Set(fresh.history.map((decision) => decision.uid));
      const unsaved = this.connection.outbox.filter(({ item, uid }) => item === fresh.id && !known.has(uid));
      const isRepaired = this.items.has(fresh.id) && this.items.get(fresh.id).version !== fresh.version;
      const mustShow = stale.has(fresh.id) || isRepaired || request.decisions.some(({ batch }) => batch);
      if (isShown && !mustShow && !(isFresh && !fresh.history.length)) continue;
      if (unsaved.some((decision) => decision.version !== fresh.version)) continue; // it comes again once they are saved
      fresh.history.push(...unsaved);
      this.items.set(fresh.id, Object.assign(this.items.get(fresh.id) ?? {}, fresh));
      if (stale.has(fresh.id) && fresh.history.at(-1)?.stale) this.conflicts.set(fresh.id, fresh.label);
      if (isShown && isRepaired) {
        this.view.turnTo(this.item);
        this.view.tell("This record has just been repaired.");
      } else if (isShown) this.view.redraw();
    }
  }

  dismissRefusal(id) {
    this.refusals.delete(id);
    this.changed();
  }

  batchAnswered(uid, outcome) {
    if (outcome.left) this.view.tell(`${counted(outcome.changed)} rows done, ${counted(outcome.left)} to go…`);
    else if (uid === this.batch?.uid) this.batch.resolve(outcome);
  }

  changed() {
    if (this.item) this.view.refreshBars();
  }
}
