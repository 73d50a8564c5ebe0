// A cut is an offset into the sentence's characters, spaces left out. The whole list of words is sent each time,
// so a click that Streamlit drops is carried by the next.
export default function ({ parentElement, data, setStateValue }) {
  const view = parentElement.querySelector("#tokens");
  const offsets = (words) => words.reduce((ends, word) => [...ends, ends.at(-1) + word.length], [0]);
  const text = data.words.join("");
  const letters = [...new Intl.Segmenter().segment(text)].map((letter) => letter.index);
  const places = [...new Set([...letters, ...offsets(data.words)])].sort((a, b) => a - b);
  view.cuts ??= new Set(offsets(data.words));
  const storedCuts = offsets(data.stored);
  const stored = new Set(data.stored.map((word, index) => `${storedCuts[index]} ${word}`));
  const isRecut = data.stored.join("") === text;

  const make = (className, textContent = "") =>
    Object.assign(document.createElement("span"), { className, textContent });

  function toggle(at) {
    if (!view.cuts.delete(at)) view.cuts.add(at);
    view.caret = at;
    const words = draw();
    dispatchEvent(new CustomEvent("semalign-edit", { detail: { key: data.key, value: words } }));
    setStateValue("words", words);
  }

  function handle(at) {
    const isCut = view.cuts.has(at);
    const part = make(`${isCut ? "merge" : "split"}${at === view.caret ? " caret" : ""}`);
    part.title = isCut ? "Merge" : "Split";
    part.dataset.at = at;
    part.onclick = () => toggle(at);
    return part;
  }

  function draw() {
    const tokens = [];
    view.replaceChildren();
    places.slice(0, -1).forEach((at, index) => {
      if (view.cuts.has(at)) {
        if (at) view.append(handle(at));
        tokens.push(view.appendChild(Object.assign(make("token"), { start: at })));
      } else tokens.at(-1).append(handle(at));
      tokens.at(-1).append(text.slice(at, places[index + 1]));
    });
    for (const { classList, start, textContent } of tokens) {
      classList.toggle("new", isRecut ? !stored.has(`${start} ${textContent}`) : !data.stored.includes(textContent));
    }
    return tokens.map((token) => token.textContent);
  }

  view.onkeydown = (event) => {
    const inner = places.slice(1, -1);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key !== "Enter") event.stopPropagation(); // Streamlit would take R and C for its own shortcuts
    if (step) {
      view.caret = inner.at((Math.max(inner.indexOf(view.caret), Math.min(-step, 0)) + step) % inner.length);
      draw();
    } else if (event.key === " " && view.caret) toggle(view.caret);
    if (step || event.key === " ") event.preventDefault();
  };
  draw();
}
