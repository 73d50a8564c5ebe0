// Every command with its keys. Buttons and the help overlay are made from this table.
// A command marked `atOnce` does not wait its turn, so that what is typed next goes into its dialog.

const KEY_NAMES = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  " ": "Space",
  Escape: "Esc",
  Delete: "Del",
};

const COMMANDS = {
  accept: {
    group: "Review",
    keys: ["Enter", "A"],
    help: "Accept and go to the next",
    run: (app) => app.accept(),
  },
  previous: {
    group: "Review",
    keys: ["P", "K", "PageUp"],
    help: "Previous",
    repeats: true,
    run: (app) => app.session.step(-1),
  },
  next: {
    group: "Review",
    keys: ["N", "J", "PageDown"],
    help: "Next, without deciding",
    repeats: true,
    run: (app) => app.session.step(1),
  },
  skip: { group: "Review", keys: ["S"], help: "Skip", run: (app) => app.session.skip() },
  flag: { group: "Review", keys: ["F"], help: "Flag with a note", atOnce: true, run: (app) => app.dialogs.flag() },
  undo: { group: "Review", keys: ["Z", "Ctrl+Z", "U"], help: "Undo", run: (app) => app.session.reverse("undo") },
  redo: {
    group: "Review",
    keys: ["Y", "Ctrl+Y", "Ctrl+Shift+Z", "Shift+Z"],
    help: "Redo",
    run: (app) => app.session.reverse("redo"),
  },
  goTo: { group: "Review", keys: ["G"], help: "Go to an id", atOnce: true, run: (app) => app.dialogs.goTo() },
  order: { group: "Review", keys: ["O"], help: "File order or least sure first", run: (app) => app.switchOrder() },
  filter: { group: "Review", keys: ["V"], help: "Show the next status", run: (app) => app.switchFilter() },
  history: { group: "Review", keys: ["H"], help: "This sentence's history", run: (app) => app.dialogs.history() },

  node: {
    group: "Link",
    keys: ["ArrowUp", "ArrowDown", "Shift+ArrowUp", "Shift+ArrowDown"],
    help: "Select a node; Shift adds",
    repeats: true,
    run: (app, key) => app.selection.moveInGraph(key.endsWith("Up") ? -1 : 1, key.startsWith("Shift")),
  },
  word: {
    group: "Link",
    keys: ["ArrowLeft", "ArrowRight", "Shift+ArrowLeft", "Shift+ArrowRight"],
    help: "Select a word; Shift extends",
    repeats: true,
    run: (app, key) => app.selection.moveInSentence(key.endsWith("Left") ? -1 : 1, key.startsWith("Shift")),
  },
  numbered: {
    group: "Link",
    keys: [..."123456789"],
    shown: ["1–9"],
    help: "Select that link",
    run: (app, key) => app.selectLink(app.links[key - 1]),
  },
  doubtful: { group: "Link", keys: ["D"], help: "Select the next doubtful link", run: (app) => app.selectDoubtful() },
  role: {
    group: "Link",
    keys: ["R"],
    help: "Select the role above the node",
    run: (app) => app.selection.selectRole(),
  },
  link: { group: "Link", keys: ["L", " "], help: "Link the selection", run: (app) => app.selection.link(false) },
  merge: {
    group: "Link",
    keys: ["M", "Shift+L"],
    help: "Add the selection to its links",
    run: (app) => app.selection.link(true),
  },
  hide: {
    group: "Link",
    keys: ["I"],
    help: "Link as a hidden subject",
    run: (app) => app.selection.toggleHiddenSubject(),
  },
  unlink: {
    group: "Link",
    keys: ["X", "Delete", "Backspace"],
    help: "Unlink the selection",
    run: (app) => app.selection.unlink(),
  },
  back: {
    group: "Link",
    keys: ["B"],
    help: "Back to the proposal",
    run: ({ session }) => session.edit(shownOf(session.item)),
  },
  deselect: { group: "Link", keys: ["Escape"], help: "Select nothing", run: (app) => app.selection.clear() },

  penman: { group: "View", keys: ["T"], help: "PENMAN text", atOnce: true, run: (app) => app.togglePenman() },
  zoomIn: {
    group: "View",
    keys: ["+", "="],
    help: "Zoom in",
    atOnce: true,
    repeats: true,
    run: (app) => app.graph.zoom(1.25),
  },
  zoomOut: {
    group: "View",
    keys: ["-"],
    help: "Zoom out",
    atOnce: true,
    repeats: true,
    run: (app) => app.graph.zoom(0.8),
  },
  fit: { group: "View", keys: ["0"], help: "Fit the graph", atOnce: true, run: (app) => app.graph.fit() },
  help: { group: "View", keys: ["?"], help: "This help", atOnce: true, run: (app) => app.dialogs.help() },
};

const keyName = (command) => KEY_NAMES[COMMANDS[command].keys[0]] ?? COMMANDS[command].keys[0];

// Name a key as the table does. Shift is left out where it only makes the character, as in "?".
function keyOf({ key, ctrlKey, metaKey, shiftKey }) {
  const isLetter = /^[a-z]$/i.test(key);
  const shift = shiftKey && (isLetter || key.length > 1) ? "Shift+" : "";
  return (ctrlKey || metaKey ? "Ctrl+" : "") + shift + (isLetter ? key.toUpperCase() : key);
}
