import assert from "node:assert/strict";
import { test } from "node:test";
import { Connection, SILENT } from "../../semalign_ui/workbench/js/connection.js";
import { Outbox } from "../../semalign_ui/workbench/js/outbox.js";
import { fakeBrowser } from "./support.js";

const SAVED = { saved: {} };
const uids = ({ decisions }) => decisions.map(({ uid }) => uid);

function filled(scope, ...names) {
  const outbox = new Outbox(scope);
  for (const uid of names) outbox.add({ uid });
  return outbox;
}

function connect() {
  const connection = new Connection("c:ana", { situation: () => ({}), replied() {}, changed() {} });
  const sent = [];
  connection.send = (request) => sent.push(request);
  const reply = (more) => connection.receive({ id: sent.at(-1).id, results: [], answers: [], ...more });
  return { connection, sent, reply };
}

test("the next tab finds what was not saved, in the order it was decided", (t) => {
  const { storage } = fakeBrowser(t);
  filled("c:ana", "z", "y", "x").settle([SAVED]);
  const text = storage["semalign:c:ana:y"];
  storage.removeItem("semalign:c:ana:y");
  storage.setItem("semalign:c:ana:y", text); // browsers list keys in any order
  assert.deepEqual(uids(new Outbox("c:ana")), ["y", "x"]);
});

test("another scope's decisions are left alone, even if it begins with this one", (t) => {
  fakeBrowser(t);
  filled("c:ana:bo", "theirs");
  assert.deepEqual(uids(filled("c:ana", "mine")), ["mine"]);
});

test("a damaged entry does not hide the others", (t) => {
  const { storage } = fakeBrowser(t);
  storage.setItem("semalign:c:ana:cut", '{"uid": "cu');
  filled("c:ana", "whole");
  assert.deepEqual(uids(new Outbox("c:ana")), ["whole"]);
});

test("without storage, decisions are kept in memory", (t) => {
  fakeBrowser(t);
  globalThis.localStorage = null;
  const outbox = filled("c:ana", "a", "b");
  outbox.settle([SAVED]);
  assert.deepEqual(uids(outbox), ["b"]);
});

test("a refused decision is dropped, unless a bug refused it, and an unfinished batch stays", (t) => {
  fakeBrowser(t);
  const outbox = filled("c:ana", "refused", "bug", "batch", "later");
  outbox.settle([{ refused: "No" }, { refused: "Sorry", isOurFault: true }, { changed: 5, left: 2 }]);
  assert.deepEqual(uids(outbox), ["batch", "later"]);
  assert.deepEqual(uids(new Outbox("c:ana")), ["bug", "batch", "later"]);
});

test("one request is in flight at a time, and what comes meanwhile goes with the next", async (t) => {
  const { wait } = fakeBrowser(t);
  const { connection, sent, reply } = connect();
  connection.save({ uid: "a" });
  const answer = connection.ask("load", { item: 7 });
  await wait();
  connection.save({ uid: "b" });
  reply({ id: "an earlier request", results: [SAVED] });
  await wait();
  assert.deepEqual(sent.map(uids), [["a"]]);
  reply({ results: [SAVED], answers: [{ items: [7] }] });
  await wait();
  assert.deepEqual(sent.map(uids), [["a"], ["b"]]);
  assert.deepEqual(await answer, { items: [7] });
});

test("a request is sent again through silence and failure, until its reply comes", async (t) => {
  const { wait, storage } = fakeBrowser(t);
  const { connection, sent, reply } = connect();
  connection.save({ uid: "a" });
  await wait(2000);
  assert.equal(connection.trouble, "");
  await wait(2000);
  assert.equal(connection.trouble, SILENT);
  reply({ failure: "The disk is full" });
  await wait(2000);
  assert.equal(connection.trouble, "The disk is full");
  reply({ results: [SAVED] });
  await wait(10_000);
  assert.deepEqual(
    sent.map(({ id, attempt }) => [id, attempt]),
    [0, 1, 2, 3].map((attempt) => [sent[0].id, attempt]),
  );
  assert.deepEqual([connection.trouble, Object.keys(storage)], ["", []]);
});

test("a long outbox goes in several requests", async (t) => {
  const { wait } = fakeBrowser(t);
  const { connection, sent, reply } = connect();
  for (let uid = 0; uid < 70; uid++) connection.save({ uid });
  await wait();
  reply({ results: Array(50).fill(SAVED) });
  await wait();
  const sizes = sent.map(({ decisions }) => decisions.length);
  assert.deepEqual(sizes, [50, 20]);
});

test("a connection that is closed as it sends stops sending", async (t) => {
  const { wait } = fakeBrowser(t);
  const { connection } = connect();
  connection.send = t.mock.fn(() => connection.close());
  connection.save({ uid: "a" });
  await wait(10_000);
  assert.equal(connection.send.mock.callCount(), 1);
});

test("the reply that came with the page is used only for the same question, with nothing to save", async (t) => {
  const { wait } = fakeBrowser(t);
  const requestsFor = async (label) => {
    const { connection, sent } = connect();
    connection.usePreloadedReply({ opening: [{ kind: "start", label: "s1" }], reply: { results: [], answers: [{}] } });
    connection.ask("start", { label });
    await wait();
    return [sent.length, connection.isIdle];
  };
  assert.deepEqual(await requestsFor("s1"), [0, true]);
  assert.deepEqual(await requestsFor("s2"), [1, false]);
  filled("c:ana", "left behind");
  assert.deepEqual(await requestsFor("s1"), [1, false]);
});
