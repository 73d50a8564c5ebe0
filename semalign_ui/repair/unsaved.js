// Keep a repair's draft in the browser: the draft as the server last had it, and the edits that it has yet to hear of.
// Each tab writes under a key of its own, and begins by offering the server the drafts that earlier tabs left.

/** @import { Component } from "../streamlit.js" */
/**
 * @typedef {object} Data
 * @property {string} name How the keys of this record's drafts begin.
 * @property {object} draft
 * @property {Record<string, { part: string, value: string | string[] }>} editors
 * @property {boolean} isChanged
 * @property {string} taken The stamp of the stored draft that the server has taken back.
 */
/**
 * @typedef {object} Keeper
 * @property {string} key
 * @property {string[]} unoffered The keys of earlier tabs' drafts.
 * @property {Map<string, string | string[]>} edits By editor.
 * @property {string | null} written What this tab last read from storage or wrote to it.
 * @property {string | null} awaited The stamp of a stored draft on its way to the server; nothing is written meanwhile.
 * @property {AbortController} [listening]
 */

/** @type {WeakMap<ShadowRoot, Keeper>} */
const keepers = new WeakMap();

/** @param {Component<Data, { found: { stamp: string, text: string } }>} component */
export default function ({ parentElement, data, setStateValue }) {
  const known = keepers.get(parentElement);
  const keeper = known ?? newKeeper(data.name);
  keepers.set(parentElement, keeper);
  const stored = () => attempt(() => localStorage.getItem(keeper.key));
  if (!known) offerNext();
  else if (keeper.awaited === data.taken) {
    keeper.awaited = null;
    if (!data.isChanged) {
      attempt(() => localStorage.removeItem(keeper.key)); // it has been saved
      offerNext();
    }
  }

  /** Hand the server the next draft that an earlier tab left or, with none, take a new key. */
  function offerNext() {
    keeper.key = keeper.unoffered.pop() ?? `${data.name} ${Math.random()}`;
    const [text, stamp] = [stored(), String(Math.random())];
    keeper.written = text;
    keeper.awaited = text && stamp;
    if (text) setStateValue("found", { stamp, text });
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
    if (text) attempt(() => localStorage.setItem(keeper.key, text));
    else if (stored() === keeper.written) localStorage.removeItem(keeper.key); // otherwise it is another tab's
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
  window.addEventListener("click", dropSecondClick, { capture: true, signal: listening.signal });
  keep();
  return () => {
    listening.abort();
    window.onbeforeunload = null;
  };
}

/** @param {string} name @returns {Keeper} */
function newKeeper(name) {
  const unoffered = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(name))) ?? [];
  return { key: name, unoffered, edits: new Map(), written: null, awaited: null };
}

/**
 * A double click's second half would act on the next record, or on a page that has been left.
 * @param {MouseEvent} event
 */
function dropSecondClick(event) {
  if (event.detail > 1 && event.target instanceof Element && event.target.closest(".stButton")) event.stopPropagation();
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
