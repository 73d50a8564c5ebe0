// A text box that reports as it is typed in. A copy of the text behind it bears the line numbers.

/** @import { Component } from "./streamlit.js" */
/** @typedef {{ key: string, label: string, text: string, height: string, faulty: number[] | null }} Data */
/** @typedef {HTMLTextAreaElement & { sent: string, timer?: number }} Box */

/** @param {Component<Data, { text: string }>} component */
export default function ({ parentElement, data, setStateValue }) {
  const [label, frame, copy] = ["span", "label > div", "pre"].map(
    (name) => /** @type {HTMLElement} */ (parentElement.querySelector(name)),
  );
  const box = /** @type {Box} */ (parentElement.querySelector("textarea"));
  const isNew = !box.oninput;
  const isNumbered = data.faulty !== null;
  if (isNew) {
    [label.textContent, box.ariaLabel, box.value, box.sent] = [data.label, data.label, data.text, data.text];
    box.style.height = data.height;
    frame.classList.toggle("numbered", isNumbered);
    frame.classList.toggle("indented", isNumbered && /^\s{8}/m.test(data.text)); // wrapping would hide it
  }

  function numberLines() {
    if (!isNumbered) return;
    const lines = box.value.split("\n").map((text, index) => {
      const className = data.faulty?.includes(index + 1) ? "faulty" : "";
      return Object.assign(document.createElement("span"), { textContent: text, className });
    });
    copy.replaceChildren(...lines);
    followScroll();
  }

  function followScroll() {
    copy.scrollTop = box.scrollTop;
    copy.classList.toggle("shifted", box.scrollLeft > 0);
  }

  function send() {
    clearTimeout(box.timer);
    if (box.value === box.sent) return;
    box.sent = box.value;
    setStateValue("text", box.value);
  }

  box.oninput = () => {
    dispatchEvent(new CustomEvent("semalign-edit", { detail: { key: data.key, value: box.value } }));
    numberLines();
    clearTimeout(box.timer);
    box.timer = setTimeout(send, 250);
  };
  box.onblur = send; // a button that is clicked next must act on all that was typed
  box.onscroll = followScroll;
  box.onkeydown = (event) => {
    const isEnter = event.key === "Enter" && !event.isComposing;
    if (isEnter && (event.ctrlKey || event.metaKey)) return send(); // a button's shortcut
    event.stopPropagation(); // Streamlit would take R and C for its own shortcuts
    if (!isEnter || !isNumbered) return;
    event.preventDefault();
    const line = box.value.slice(0, box.selectionStart).split("\n").at(-1) ?? "";
    const indent = line.slice(0, line.length - line.trimStart().length);
    document.execCommand("insertText", false, `\n${indent}`); // the one way to insert that can be undone
  };
  numberLines();
  const faulty = copy.querySelector(".faulty");
  if (isNew && faulty instanceof HTMLElement) {
    requestAnimationFrame(() => box.scrollTo({ top: faulty.offsetTop - box.clientHeight / 2 }));
  }
}
