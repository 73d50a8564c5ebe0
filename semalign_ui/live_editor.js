export default function ({ parentElement, data, setStateValue }) {
  const [label, copy, box] = ["span", "pre", "textarea"].map((name) => parentElement.querySelector(name));
  const isNew = !box.oninput;
  const isNumbered = data.faulty !== null;
  if (isNew) {
    [label.textContent, box.ariaLabel, box.value, box.sent] = [data.label, data.label, data.text, data.text];
    box.style.height = data.height;
    box.parentElement.classList.toggle("numbered", isNumbered);
    box.parentElement.classList.toggle("indented", isNumbered && /^\s{8}/m.test(data.text)); // wrapping would hide it
  }

  function number() {
    if (!isNumbered) return;
    const lines = box.value.split("\n").map((text, index) => {
      const className = data.faulty.includes(index + 1) ? "faulty" : "";
      return Object.assign(document.createElement("span"), { textContent: text, className });
    });
    copy.replaceChildren(...lines);
    follow();
  }

  function follow() {
    copy.scrollTop = box.scrollTop;
    copy.classList.toggle("shifted", box.scrollLeft > 0);
  }

  function send() {
    clearTimeout(box.timer);
    if (box.value !== box.sent) setStateValue("text", (box.sent = box.value));
  }

  box.oninput = () => {
    dispatchEvent(new CustomEvent("semalign-edit", { detail: { key: data.key, value: box.value } }));
    number();
    clearTimeout(box.timer);
    box.timer = setTimeout(send, 250);
  };
  box.onblur = send; // a button that is clicked next must act on all that was typed
  box.onscroll = follow;
  box.onkeydown = (event) => {
    const isEnter = event.key === "Enter" && !event.isComposing;
    if (isEnter && (event.ctrlKey || event.metaKey)) return send(); // a button's shortcut
    event.stopPropagation(); // Streamlit would take R and C for its own shortcuts
    if (!isEnter || !isNumbered) return;
    event.preventDefault();
    const [indent] = box.value.slice(0, box.selectionStart).split("\n").at(-1).match(/^\s*/);
    document.execCommand("insertText", false, `\n${indent}`); // the one way to insert that can be undone
  };
  number();
  const faulty = copy.querySelector(".faulty");
  if (isNew && faulty) requestAnimationFrame(() => (box.scrollTop = faulty.offsetTop - box.clientHeight / 2));
}
