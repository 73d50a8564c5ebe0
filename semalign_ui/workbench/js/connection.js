// Send the outbox and the bench's questions to the server.
// Streamlit drops messages that come faster than it reruns. So one request is in flight at a time, and it is sent
// again until its reply arrives.

/** @import * as protocol from "./protocol.js" */
import { Outbox } from "./outbox.js";

/**
 * @typedef {object} Listener
 * @property {() => protocol.Situation} situation
 * @property {(request: protocol.Request, reply: protocol.Reply) => void} replied
 * @property {() => void} changed Called when the outbox or the trouble may have changed.
 */
/** @typedef {{ question: protocol.Question, resolve: (answer: object) => void }} Asked */

export const SILENT = "The server is not answering";
const RESEND_MS = 1500;
const MOST_DECISIONS = 50;

export const newUid = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(36)).join("-");

export class Connection {
  /** Why nothing is being saved; empty while all is well. */
  trouble = "";
  /** @type {(request: protocol.Request) => void} */
  send = () => {};
  /** @type {Asked[]} */
  #questions = [];
  /** @type {{ request: protocol.Request, asked: Asked[] } | null} */
  #inFlight = null;
  /** @type {{ opening: protocol.Question[], reply: protocol.Reply } | null} */
  #preloaded = null;
  #hasNews = false;
  #isClosed = false;
  #timer = 0;

  /** @param {string} scope @param {Listener} listener */
  constructor(scope, listener) {
    this.scope = scope;
    this.listener = listener;
    this.outbox = new Outbox(scope);
  }

  /** Whether everything has been sent and answered. */
  get isIdle() {
    return !this.#inFlight && !this.#hasNews;
  }

  /** @param {protocol.Outgoing} decision */
  save(decision) {
    this.outbox.add(decision);
    this.sendSoon();
  }

  /**
   * Return the server's answer, however long it takes.
   * @template {protocol.Kind} K
   * @param {K} kind @param {protocol.Fields<K>} fields @returns {Promise<protocol.Answer<K> | protocol.Refused>}
   */
  ask(kind, fields) {
    return new Promise((resolve) => {
      this.#questions.push({ question: { kind, ...fields }, resolve });
      this.sendSoon();
    });
  }

  /**
   * Keep the reply that came with the page. It answers the first request, if that asks the same and saves nothing.
   * @param {Pick<protocol.Setting, "opening" | "reply">} setting
   */
  usePreloadedReply({ opening, reply }) {
    if (opening && "results" in reply) this.#preloaded = { opening, reply };
  }

  /** Make a request once the current task has ended, so that one key makes one request. */
  sendSoon() {
    this.#hasNews = true;
    setTimeout(() => this.#flush(), 0);
  }

  /** Take in the reply to the request in flight, and ignore any other. @param {protocol.Setting["reply"]} reply */
  receive(reply) {
    if (!this.#inFlight || reply.id !== this.#inFlight.request.id) return;
    if ("failure" in reply) this.trouble = reply.failure;
    else {
      const { request, asked } = this.#inFlight;
      clearTimeout(this.#timer);
      this.#inFlight = null;
      this.trouble = "";
      this.outbox.settle(reply.results);
      this.#hasNews ||= this.outbox.size > 0;
      this.listener.replied(request, reply);
      for (const [index, { resolve }] of asked.entries()) resolve(reply.answers[index]);
      setTimeout(() => this.#flush(), 0);
    }
    this.listener.changed();
  }

  close() {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #flush() {
    if (this.#inFlight || !this.#hasNews || this.#isClosed) return;
    this.#hasNews = false;
    const asked = this.#questions.splice(0);
    const request = {
      ...this.listener.situation(),
      id: newUid(),
      scope: this.scope,
      attempt: 0,
      decisions: this.outbox.decisions.slice(0, MOST_DECISIONS),
      questions: asked.map(({ question }) => question),
    };
    this.#inFlight = { request, asked };
    const preloaded = this.#preloaded;
    this.#preloaded = null;
    const isAnswered = !this.outbox.size && JSON.stringify(preloaded?.opening) === JSON.stringify(request.questions);
    if (preloaded && isAnswered) this.receive({ ...preloaded.reply, id: request.id });
    else this.#transmit(request);
  }

  /** The timer is set first, since sending closes a bench that has left the page. @param {protocol.Request} request */
  #transmit(request) {
    this.#timer = setTimeout(() => {
      if (request.attempt) this.trouble ||= SILENT;
      this.listener.changed();
      this.#transmit({ ...request, attempt: request.attempt + 1 }); // Streamlit reruns only for a new value
    }, RESEND_MS);
    this.send(request);
  }
}
