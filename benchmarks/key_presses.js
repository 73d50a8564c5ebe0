// The simulated reviewer of key_presses.py. It reads a sentence a line, and writes the keys that each release needs.
//
// Each key runs the command that the release's own table has for it, on the release's own selection and link code.
// Only the session is a stand-in. One search, with the same limits, finds the keys of both.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { COMMANDS } from "../semalign_ui/workbench/js/commands.js";
import { DoubtWalk, MOST_CHOICES } from "../semalign_ui/workbench/js/doubts.js";
import { LETTERS } from "../semalign_ui/workbench/js/selection.js";
import { Refusal } from "../semalign_ui/workbench/js/wording.js";

const [releaseFolder, width] = process.argv.slice(2);
/** How many of the cheapest states the search keeps at each distance from the gold. */
const WIDTH = Number(width);
/** How many keys it looks beyond the nearest edit that helps. */
const SLACK = 2;
const DIGITS = [..."123456789"];
const ARROWS = ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
Error.stackTraceLimit = 0; // refusals are many

/** A session with one item, which keeps an edit's links and saves nothing. */
const session = {
  item: null,
  view: { tell() {} },
  edit(links) {
    this.item.history = [{ status: "draft", links, shown: this.item.proposal }];
  },
};

/** Return a release's commands by key, on a bench with these traits. */
function byKey(commands, traits) {
  const own = Object.values(commands).filter(({ only }) => only?.split(" ").every((trait) => traits.includes(trait)));
  return new Map(own.reverse().flatMap((command) => command.keys.map((key) => [key, command])));
}

/** Return 0.1.0, whose scripts share one scope. */
function firstRelease() {
  const names = ["dom", "links", "panels", "sentence", "session", "selection", "commands", "workbench", "link_bench"];
  const source = names.map((name) => readFileSync(`${releaseFolder}/semalign_ui/workbench/js/${name}.js`, "utf8"));
  const old = new Function(`${source.join("\n")}; return { COMMANDS, LinkBench, Refusal, Selection, decorate };`)();
  const styled = new WeakMap();
  return {
    commands: byKey(old.COMMANDS, ["links", "annotating"]),
    Refusal: old.Refusal,
    open: () => new old.Selection(session),
    bench(selection, links) {
      if (!styled.has(links)) styled.set(links, old.decorate(links, session.item.proposal, false));
      return { __proto__: old.LinkBench.prototype, selection, links: styled.get(links) };
    },
    selecting: () => [...ARROWS, ...DIGITS, "D", "Escape"].map((key) => [key]),
    editing: () => [],
  };
}

const thisRelease = {
  commands: byKey(COMMANDS, ["links", "annotating", "corpus", "doubts"]),
  Refusal,
  open() {
    const selection = new DoubtWalk(session);
    selection.start();
    return selection;
  },
  bench: (selection) => ({ selection }),
  selecting: (selection, isWrong) => [
    ...[...ARROWS, "D", "Shift+D", "Escape"].map((key) => [key]),
    ...selection.letteredNodes.flatMap((id, at) => (isWrong(id) ? [["E", LETTERS[at]]] : [])),
    ...selection.fixes.flatMap((fix, at) => (fix?.claim.elements.some(isWrong) ? [[DIGITS[MOST_CHOICES + at]]] : [])),
  ],
  editing: (selection, words) => [
    ...[...DIGITS.slice(0, selection.choices.length), ",", "."].map((key) => [key]),
    ...selection.letteredTokens.flatMap((token, at) =>
      words.includes(token) ? ["W", "Shift+W"].map((key) => [key, LETTERS[at]]) : [],
    ),
  ],
};

/** Return the state after a key, or after a key and its letter; null if the key is refused. */
function press(release, state, keys) {
  const selection = Object.assign(Object.create(Object.getPrototypeOf(state.selection)), state.selection);
  const [command, bench] = [release.commands.get(keys[0]), release.bench(selection, state.links)];
  session.edit(state.links);
  try {
    command.run(bench, keys[0]);
    command.answer?.(bench, keys[1], keys[0]);
  } catch (error) {
    if (error instanceof release.Refusal) return null;
    throw error;
  }
  return { selection, links: session.item.history[0].links, before: state, keys, cost: state.cost + keys.length };
}

class Reviewer {
  /** `gold` has the tokens of each node that the reference labels. */
  constructor(release, gold) {
    Object.assign(this, { release, gold });
  }

  static wordsOf = (links, id) =>
    links.find((link) => link.kind === "subgraph" && link.elements.includes(id))?.tokens ?? [];

  /** Return the wrong nodes, each with one more than the number of tokens that it has too many or too few. */
  errors(links) {
    const errors = new Map();
    for (const [id, right] of Object.entries(this.gold)) {
      const words = Reviewer.wordsOf(links, id);
      const count = words.length + right.length - 2 * words.filter((token) => right.includes(token)).length;
      if (count) errors.set(id, 1 + count);
    }
    return errors;
  }

  distance(links) {
    return [...this.errors(links).values()].reduce((sum, count) => sum + count, 0);
  }

  /** List the keys that are worth trying. Selections are widened and edits made only where a node is wrong. */
  moves({ selection, links }, errors) {
    const { elements, tokens } = selection;
    const wrong = elements.filter((id) => errors.has(id));
    const fits = (id) => tokens.every((token) => this.gold[id]?.includes(token));
    const labelled = elements.filter((id) => id in this.gold);
    const keys = [];
    if (wrong.length || (!elements.length && tokens.length)) keys.push("X");
    if (tokens.length && elements.some(fits)) keys.push("L", "M");
    if (wrong.length && new Set(labelled.map((id) => String(this.gold[id]))).size === 1) {
      keys.push("Shift+ArrowUp", "Shift+ArrowDown");
    }
    if (tokens.length ? [...errors.keys()].some(fits) : wrong.length) keys.push("Shift+ArrowLeft", "Shift+ArrowRight");
    session.edit(links);
    const words = wrong.flatMap((id) => [...this.gold[id], ...Reviewer.wordsOf(links, id)]);
    return [
      ...this.release.selecting(selection, (id) => errors.has(id)),
      ...keys.map((key) => [key]),
      ...(wrong.length ? this.release.editing(selection, words) : []),
    ];
  }

  /** Return the states after one more edit that brings the links nearer the gold, each by its shortest keys. */
  edits(start) {
    const [errors, distance] = [this.errors(start.links), this.distance(start.links)];
    const [byCost, seen, found] = [[[start]], new Map(), []];
    let limit = Infinity;
    for (let cost = 0; cost < Math.min(byCost.length, limit); cost++) {
      for (const state of byCost[cost] ?? []) {
        for (const keys of this.moves(state, errors)) {
          const next = press(this.release, state, keys);
          if (next?.links === start.links) {
            const name = nameOf(next.selection);
            if (seen.get(name) <= next.cost) continue;
            seen.set(name, next.cost);
            byCost[cost + keys.length] ??= [];
            byCost[cost + keys.length].push(next);
          } else if (next && this.distance(next.links) < distance) {
            found.push(next);
            limit = Math.min(limit, cost + keys.length + SLACK);
          }
        }
      }
    }
    return found;
  }

  /** Return the keys that give every labelled node its gold and accept the sentence; null if none were found. */
  review() {
    const links = session.item.proposal;
    session.edit(links);
    const byDistance = [];
    byDistance[this.distance(links)] = [{ selection: this.release.open(), links, cost: 0 }];
    const cheapest = (states = []) => {
      const named = states.toSorted((a, b) => b.cost - a.cost).map((state) => [stateName(state), state]);
      return [...new Map(named).values()].sort((a, b) => a.cost - b.cost).slice(0, WIDTH);
    };
    for (let distance = byDistance.length - 1; distance > 0; distance--) {
      for (const next of cheapest(byDistance[distance]).flatMap((state) => this.edits(state))) {
        byDistance[this.distance(next.links)] ??= [];
        byDistance[this.distance(next.links)].push(next);
      }
    }
    const keysTo = (state) => (state.before ? [...keysTo(state.before), ...state.keys] : []);
    const [done] = cheapest(byDistance[0]);
    return done ? [...keysTo(done), "Enter"] : null;
  }
}

const nameOf = ({ elements, tokens, caret, tokenCursor, at }) =>
  `${elements}|${tokens}|${caret?.cursor ?? tokenCursor}|${at}`;
const stateName = ({ links, selection }) =>
  links.map((link) => `${link.elements.toSorted()}=${link.tokens}`).sort() + nameOf(selection);

const releases = { old: firstRelease(), new: thisRelease };
for await (const line of createInterface(process.stdin)) {
  const { item, gold } = JSON.parse(line);
  session.item = { ...item, lines: item.isDrs ? item.wholes : null }; // as 0.1.0 calls them
  const [old, now] = [releases.old, releases.new].map((release) => new Reviewer(release, gold));
  console.log(JSON.stringify({ wrong: now.errors(item.proposal).size, old: old.review(), new: now.review() }));
}
