import assert from "node:assert/strict";
import { test } from "node:test";
import { currentOf, linksOf } from "../../semalign_ui/workbench/js/session.js";
import { FakeServer, link, startSession } from "./support.js";

const FIXED = [link([0], ["o"])];

test("keys faster than the server each reach their own item, and few items are held", async (t) => {
  const { session, server, press, browser } = await startSession(t, new FakeServer(60));
  await press(...Array.from({ length: 50 }, (_, at) => () => (at % 2 ? session.skip() : session.accept())));
  await browser.wait(100);
  assert.equal(session.item.label, "s51");
  for (let id = 1; id <= 50; id++) assert.deepEqual(server.statuses(id), [id % 2 ? "accepted" : "skipped"]);
  assert.ok(server.requests.every(({ held }) => held.length <= 26));
});

test("an accept with the page turn is one request", async (t) => {
  const { session, server, press } = await startSession(t);
  const before = server.requests.length;
  await press(() => session.accept());
  assert.equal(server.requests.length, before + 1);
});

test("an edit is a draft until it is accepted, and gold that is edited stays gold", async (t) => {
  const { session, server, press } = await startSession(t);
  const { proposal } = session.item;
  const edit = (links) => () => session.edit(links);
  await press(
    edit(FIXED),
    edit(FIXED),
    () => session.accept(),
    () => session.step(-1),
    edit(proposal),
  );
  assert.deepEqual(server.statuses(1), ["draft", "changed", "accepted"]);
});

test("the ends of the queue are told", async (t) => {
  const { session, told, press } = await startSession(t, new FakeServer(1));
  await press(
    () => session.step(-1),
    () => session.step(1),
  );
  assert.deepEqual([told, session.isPastEnd], [["This is the start of the queue."], true]);
});

test("undo goes back to its item, redo repeats it, and a new decision ends redoing", async (t) => {
  const { session, server, told, press } = await startSession(t);
  const [undo, redo] = ["undo", "redo"].map((action) => () => session.reverse(action));
  await press(() => session.flag("odd"), undo);
  assert.deepEqual([session.item.label, currentOf(session.item).note], ["s1", ""]);
  await press(redo, undo, () => session.skip(), redo);
  assert.deepEqual(server.statuses(1), ["flagged", "todo", "flagged", "todo", "skipped"]);
  assert.deepEqual(told, ["Nothing to redo."]);
});

test("while the server is down, held items are decided and keys beyond them are dropped", async (t) => {
  const { session, server, browser, told, press } = await startSession(t);
  server.isDown = true;
  await press(...Array(15).fill(() => session.accept()));
  await browser.wait(6000);
  assert.deepEqual([session.item.label, told], ["s11", ["The server is not answering."]]);
  server.isDown = false;
  await browser.wait(3000);
  assert.equal(server.items.filter(({ history }) => history.length === 1).length, 11);
  assert.equal(session.connection.outbox.size, 0);
});

test("a new tab saves and shows what a closed one left", async (t) => {
  const { session, server, browser, press } = await startSession(t);
  server.isDown = true;
  await press(() => session.edit(FIXED));
  session.connection.close();
  server.isDown = false;
  const next = await startSession(t, server, browser);
  assert.deepEqual([linksOf(next.session.item), server.statuses(1)], [FIXED, ["draft"]]);
});

test("a decision that another tab overtook is a conflict, and cannot be undone", async (t) => {
  const { session, server, press } = await startSession(t);
  server.decide({ uid: "other", item: 1, base: null, status: "skipped" });
  await press(() => session.accept());
  assert.deepEqual([[...session.conflicts], session.undoSteps], [[[1, "s1"]], []]);
  await press(() => session.visit(1));
  assert.equal(currentOf(session.item).status, "skipped");
  await press(() => session.restore(session.item.history.at(-1)));
  assert.deepEqual([server.item(1).history.at(-1).stale, session.conflicts.size], [false, 0]);
});

test("a refused decision is taken back, and stays on show until the item is saved", async (t) => {
  const { session, server, press } = await startSession(t);
  t.mock.method(server, "decide", () => ({ refused: "Not yours" }), { times: 1 });
  await press(() => session.edit(FIXED));
  assert.deepEqual(session.item.history, []);
  assert.deepEqual(session.setbacks.get(1), { label: "s1", message: "Not saved: Not yours", isSaved: false });
  await press(() => session.edit(FIXED));
  assert.equal(session.setbacks.size, 0);
});

test("a refused question drops the keys that waited behind it", async (t) => {
  const { session, server, told, press } = await startSession(t);
  await press(
    () => session.goTo("99"),
    () => session.accept(),
  );
  assert.deepEqual([told, server.statuses(1)], [["No such id"], []]);
});

test("a refusal to start is shown", async (t) => {
  const server = new FakeServer(3);
  server.answer = () => ({ refused: "The corpus has been removed" });
  assert.deepEqual((await startSession(t, server)).told, ["The corpus has been removed"]);
});

test("a better proposal never replaces the one on the page, but waits until that is left", async (t) => {
  const { session, server, press } = await startSession(t);
  const improve = (proposal) => {
    server.extra = { changes: [2, 3, 29].map((id) => ({ id, proposal })) };
  };
  improve(FIXED);
  await press(() => session.connection.sendSoon());
  await press(() => session.accept());
  assert.deepEqual(linksOf(session.item), FIXED);
  improve([]);
  await press(() => session.connection.sendSoon());
  assert.deepEqual(linksOf(session.item), FIXED);
  await press(() => session.step(1));
  assert.deepEqual(linksOf(session.item), []);
  await press(() => session.step(-1));
  assert.deepEqual(linksOf(session.item), []);
});

test("a repair shows at once, however long the page has been open", async (t) => {
  const { session, server, browser, told, press } = await startSession(t);
  await browser.wait(2000);
  server.extra = { items: [{ ...server.item(1), version: 1 }] };
  await press(() => session.connection.sendSoon());
  assert.deepEqual([session.item.version, told], [1, ["This record has just changed."]]);
});

test("a batch is sent until no rows are left, and is undone in one step", async (t) => {
  const { session, server, told, press } = await startSession(t);
  const results = [
    { changed: 2, left: 1 },
    { changed: 3, left: 0 },
    { changed: 3, left: 0 },
  ];
  server.decide = () => results.shift();
  await press(
    () => session.decideMany({ batch: "below", risk: 0.1 }),
    () => session.reverse("undo"),
  );
  const [first, again, undo] = server.requests.flatMap(({ decisions }) => decisions);
  assert.deepEqual([again.uid, undo.batch, undo.reverses], [first.uid, "undo", first.uid]);
  assert.deepEqual(told, ["2 rows done, 1 to go…", "Undone on 3 rows."]);
  assert.deepEqual([session.undoSteps, session.redoSteps], [[], [[null, first.uid]]]);
});
