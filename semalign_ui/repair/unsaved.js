// Keep a repair's draft in the browser: the draft as the server last had it, and the edits that it has yet to hear of.

/** @import { Component } from "../streamlit.js" */
/**
 * @typedef {object} Data
 * @property {string} name The draft's key in storage.
 * @property {object} draft
 * @property {Record<string, { part: string, value: string | string[] }>} editors
 * @property {boolean} isChanged
 * @property {string} taken The stamp of the stored draft that the server has taken back.
 */
/**
 * @typedef {object} Keeper
 * @property {Map<string, string | string[]>} edits By editor.
 * @property {string | null} written What this tab last read from storage or wrote to it.
 * @property {string | null} awaited The stamp of a stored draft on its way to the server; nothing is written meanwhile.
 * @property {AbortController} [listening]
 */

/** @type {WeakMap<ShadowRoot, Keeper>} */
const keepers = new WeakMap();

/** @param {Component<Data, { found: { stamp: string, text: string } }>} component */
export default function ({ parentElement, data, setStateValue }) {
  const stored = () => attempt(() => localStorage.getItem(data.name));
  const keeper = keepers.get(parentElement) ?? start();
  if (keeper.awaited === data.taken) keeper.awaited = null;

  /** Hand any stored draft to the server. @returns {Keeper} */
  function start() {
    const [text, stamp] = [stored(), String(Math.random())];
    const started = { edits: new Map(), written: text, awaited: text && stamp };
    keepers.set(parentElement, started);
    if (text) setStateValue("found", { stamp, text });
    return started;
  }

  function keep() {
    for (const [key, value] of keeper.edits) {
      if (!data.editors[key] || isSame(data.editors[key].value, value)) keeper.edits.delete(key);
    }
    const isChanged = data.isChanged || keeper.edits.size > 0;
    window.onbeforeunload = isChanged ? (event) => event.preventDefault() : null;
    const edits = [...keeper.edits].map(([key, value]) => [data.editors[key].part, value]);
    const text = isChanged ? JSON.stringify({ ...data.draft, edits }) : null;
    if (keeper.awaited || text === keeper.written) return;
    if (text) attempt(() => localStorage.setItem(data.name, text));
    else if (stored() === keeper.written) localStorage.removeItem(data.name); // otherwise it is another tab's
    keeper.written = text;
  }

  keeper.listening?.abort();
  const listening = new AbortController();
  keeper.listening = listening;
  const note = (/** @type {WindowEventMap["semalign-edit"]} */ { detail }) => {
    keeper.edits.set(detail.key, detail.value);
    keep();
  };
  window.addEventListener("semalign-edit", note, { signal: listening.signal });
  keep();
  return () => {
    listening.abort();
    window.onbeforeunload = null;
  };
}

/** @param {unknown} one @param {unknown} other */
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/** @template T @param {() => T} useStorage */
function attempt(useStorage) {
  try {
    return useStorage();
  } catch {
    return null; // storage is full or switched off; the draft still lasts as long as the session
  }
}
