// The browser keeps the draft as the server last had it, with the edits that the server has yet to hear of.
export default function ({ parentElement, data, setStateValue }) {
  const stored = () => attempt(() => localStorage.getItem(data.name));
  if (!parentElement.keeper) {
    const found = stored();
    parentElement.keeper = { edits: new Map(), written: found, awaited: found && String(Math.random()) };
    if (found) setStateValue("found", { stamp: parentElement.keeper.awaited, text: found });
  }
  const { keeper } = parentElement;
  if (keeper.awaited === data.taken) keeper.awaited = null;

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
  const listening = (keeper.listening = new AbortController());
  const note = ({ detail }) => {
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

const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);

function attempt(useStorage) {
  try {
    return useStorage();
  } catch {
    return null; // storage is full or switched off; the draft still lasts as long as the session
  }
}
