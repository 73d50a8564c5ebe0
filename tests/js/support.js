// A browser's storage, a bench and a server, in as much detail as a session needs.

import { sameLinks } from "../../semalign_ui/workbench/js/links.js";
import { Session } from "../../semalign_ui/workbench/js/session.js";

export const link = (tokens, elements, more = {}) => ({ kind: "subgraph", tokens, elements, ...more });

export const node = (id, name, parent = null, more = {}) => ({
  id,
  kind: "concept",
  name,
  parent,
  takesWords: "often",
  ...more,
});

/** Give the test an empty storage, and a clock that moves only when told to. */
export function fakeBrowser(t) {
  const methods = {
    getItem: (key) => storage[key] ?? null,
    setItem: (key, value) => Object.assign(storage, { [key]: value }),
    removeItem: (key) => delete storage[key],
  };
  const storage = Object.create(methods);
  globalThis.localStorage = storage;
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  t.mock.method(performance, "now", () => Date.now());
  return {
    storage,
    /** Let time pass in small steps, with the promises that each step settles. */
    async wait(ms = 0) {
      for (let step = 0; step < 10; step++) {
        await new Promise(setImmediate);
        t.mock.timers.tick(ms / 10);
      }
      await new Promise(setImmediate);
    },
  };
}

/** Items 1 to `size`, each "otters swim" with both links proposed. */
export class FakeServer {
  isDown = false;
  requests = [];
  /** What to add to the next reply. */
  extra = {};

  constructor(size) {
    this.items = Array.from({ length: size }, (_, index) => ({
      id: index + 1,
      version: 0,
      label: `s${index + 1}`,
      tokens: [{ text: "otters" }, { text: "swim" }],
      nodes: [node("s", "swim-01"), node("o", "otter", "s")],
      edges: [{ id: "s :ARG0 o", name: ":ARG0", target: "o" }],
      convention: { name: "jamr", sharedTokens: false, gaps: false, otherLinks: ["implicit", "relation"] },
      wholes: [],
      unlinked: {},
      alternatives: {},
      proposal: [link([0], ["o"], { confidence: 0.9 }), link([1], ["s"], { confidence: 0.9 })],
      disputes: [],
      flags: {},
      history: [],
    }));
  }

  item(id) {
    return this.items[id - 1];
  }

  statuses(id) {
    return this.item(id).history.map(({ status }) => status);
  }

  /** Save a decision. It is stale unless it was made on the one that counts. */
  decide(decision) {
    const { history } = this.item(decision.item);
    const stale = decision.base !== (history.findLast((one) => !one.stale)?.uid ?? null);
    history.push({ ...decision, stale });
    return { saved: { uid: decision.uid, stale } };
  }

  answer({ kind, item, label, limit, backwards }) {
    const ids = this.items.map(({ id }) => id);
    if (kind === "start") return { items: ids.slice(0, 1), order: "file", filter: "all", undo: [], redo: [] };
    if (kind === "load") return { items: [item] };
    if (kind === "find") return ids.includes(Number(label)) ? { items: [Number(label)] } : { refused: "No such id" };
    return { items: (backwards ? ids.slice(0, item - 1).reverse() : ids.slice(item)).slice(0, limit) };
  }

  reply(request) {
    this.requests.push(request);
    const results = request.decisions.map((decision) => this.decide(decision));
    const answers = request.questions.map((question) => this.answer(question));
    const held = new Map(request.held);
    const lacking = answers.flatMap((answer) => answer.items ?? []).filter((id) => !held.has(id));
    const stale = request.decisions.filter((_, at) => results[at].saved?.stale).map(({ item }) => item);
    const items = [...new Set([...lacking, ...stale])].map((id) => this.item(id));
    const reply = { id: request.id, results, answers, items, progress: {}, cursor: 0, ...this.extra };
    this.extra = {};
    return structuredClone(reply);
  }
}

/** Return a session at the first item, and the messages that it has shown. */
export async function startSession(t, server = new FakeServer(30), browser = fakeBrowser(t)) {
  const [told, ignore] = [[], () => {}];
  const tell = (message) => told.push(message);
  const drawing = { turnPage: ignore, redraw: ignore, refreshBars: ignore, decided: ignore, saved: ignore };
  const view = { ...drawing, tell, showOnly: tell, canBeGold: () => true, isSameEdit: sameLinks };
  const session = new Session("corpus:ana", view);
  session.connection.send = (request) => {
    if (!server.isDown) queueMicrotask(() => session.connection.receive(server.reply(structuredClone(request))));
  };
  session.start("");
  await browser.wait();
  /** Run actions as keys would, and let the server answer. */
  const press = (...actions) => {
    for (const action of actions) session.enqueue(action);
    return browser.wait();
  };
  return { session, server, browser, told, press };
}
