// The outbox. A decision stays in it, and in the browser's storage, until the server has committed it.
// exchange.py describes the exchange.

const RESEND_MS = 1500;
const BATCH = 50;
const newUid = () => Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");

class Connection {
  constructor(scope, listener) {
    Object.assign(this, { scope, listener, questions: [], inFlight: null, trouble: "", hasNews: false });
    this.prefix = `semalign:${scope}:`;
    this.outbox = this.leftBehind();
  }

  // Decisions of a tab that was closed or reloaded too soon. Sending one twice is harmless.
  leftBehind() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.prefix));
    return keys.map((key) => JSON.parse(localStorage[key])).sort((one, other) => one.sequence - other.sequence);
  }

  save(decision) {
    this.sequence = decision.sequence = Math.max(Date.now(), (this.sequence ?? 0) + 1);
    this.outbox.push(decision);
    try {
      localStorage.setItem(this.prefix + decision.uid, JSON.stringify(decision));
    } catch {
      // Storage is full. The decision is still sent, and "Saved" still waits for the server.
    }
    this.poke();
  }

  ask(question) {
    return new Promise((resolve) => {
      this.questions.push({ question, resolve });
      this.poke();
    });
  }

  // Sending waits for the current task to end, so that one key makes one request.
  poke() {
    this.hasNews = true;
    setTimeout(() => this.flush());
  }

  flush() {
    if (this.inFlight || !this.hasNews || this.closed) return;
    this.hasNews = false;
    const asked = this.questions.splice(0);
    const request = {
      ...this.listener.situation(),
      id: newUid(),
      scope: this.scope,
      decisions: this.outbox.slice(0, BATCH),
      questions: asked.map(({ question }) => question),
    };
    this.inFlight = { request, asked };
    this.transmit(0);
  }

  transmit(attempt) {
    this.send({ ...this.inFlight.request, attempt });
    this.timer = setTimeout(() => {
      if (attempt) this.trouble ||= "The server is not answering";
      this.listener.changed();
      this.transmit(attempt + 1);
    }, RESEND_MS);
  }

  receive(reply) {
    if (!this.inFlight || reply.id !== this.inFlight.request.id) return;
    this.trouble = reply.failure ?? "";
    if (!reply.failure) {
      const { request, asked } = this.inFlight;
      clearTimeout(this.timer);
      this.inFlight = null;
      const finished = reply.results.filter((result) => !result.left).length; // a batch may take several requests
      for (const { uid } of this.outbox.splice(0, finished)) localStorage.removeItem(this.prefix + uid);
      this.hasNews ||= this.outbox.length > 0;
      this.listener.replied(request, reply);
      asked.forEach(({ resolve }, index) => resolve(reply.answers[index]));
      setTimeout(() => this.flush());
    }
    this.listener.changed();
  }

  close() {
    this.closed = true;
    clearTimeout(this.timer);
  }
}
