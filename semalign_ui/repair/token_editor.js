// Split and merge a sentence's tokens. A cut is an offset into its characters, with the spaces left out.
// The whole list of tokens is sent each time, so a click that Streamlit drops is carried by the next.

/** @import { Component } from "../streamlit.js" */
/** @typedef {HTMLElement & { cuts: Set<number>, caret?: number }} View */

/** @param {Component<{ key: string, words: string[], stored: string[] }, { words: string[] }>} component */
export default function ({ parentElement, data, setStateValue }) {
  const view = /** @type {View} */ (parentElement.querySelector("#tokens"));
  const text = data.words.join("");
  const letters = [...new Intl.Segmenter().segment(text)].map((letter) => letter.index);
  const places = [...new Set([...letters, ...offsets(data.words)])].sort((a, b) => a - b);
  view.cuts ??= new Set(offsets(data.words));
  const storedCuts = offsets(data.stored);
  const stored = new Set(data.stored.map((word, index) => `${storedCuts[index]} ${word}`));
  const isRecut = data.stored.join("") === text;

  /** @param {number} at */
  function toggle(at) {
    if (!view.cuts.delete(at)) view.cuts.add(at);
    view.caret = at;
    const words = draw();
    dispatchEvent(new CustomEvent("semalign-edit", { detail: { key: data.key, value: words } }));
    setStateValue("words", words);
  }

  /** Return what is clicked to split or merge at an offset. @param {number} at */
  function handle(at) {
    const isCut = view.cuts.has(at);
    const part = span(`${isCut ? "merge" : "split"}${at === view.caret ? " caret" : ""}`);
    part.title = isCut ? "Merge" : "Split";
    part.dataset.at = String(at);
    part.onclick = () => toggle(at);
    return part;
  }

  /** Show the tokens, and return them. */
  function draw() {
    /** @type {(HTMLElement & { start: number })[]} */
    const tokens = [];
    view.replaceChildren();
    for (const [index, at] of places.slice(0, -1).entries()) {
      if (view.cuts.has(at)) {
        if (at) view.append(handle(at));
        tokens.push(view.appendChild(Object.assign(span("token"), { start: at })));
      } else tokens.at(-1)?.append(handle(at));
      tokens.at(-1)?.append(text.slice(at, places[index + 1]));
    }
    for (const { classList, start, textContent } of tokens) {
      classList.toggle("new", isRecut ? !stored.has(`${start} ${textContent}`) : !data.stored.includes(textContent));
    }
    return tokens.map((token) => token.textContent);
  }

  view.onkeydown = (event) => {
    const inner = places.slice(1, -1);
    const step = event.key === "ArrowLeft" ? -1 : event.key === "ArrowRight" ? 1 : 0;
    if (event.key !== "Enter") event.stopPropagation(); // Streamlit would take R and C for its own shortcuts
    if (step) {
      view.caret = inner.at((Math.max(inner.indexOf(view.caret ?? 0), Math.min(-step, 0)) + step) % inner.length);
      draw();
    } else if (event.key === " " && view.caret) toggle(view.caret);
    if (step || event.key === " ") event.preventDefault();
  };
  draw();
}

/** Return where each word starts, and where the last one ends. @param {string[]} words */
function offsets(words) {
  const found = [0];
  for (const [index, word] of words.entries()) found.push(found[index] + word.length);
  return found;
}

/** @param {string} className */
const span = (className) => Object.assign(document.createElement("span"), { className });
