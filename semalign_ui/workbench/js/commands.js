// Every command with its keys. Buttons and the help overlay are made from this table.
// A command marked `atOnce` does not wait its turn, so that what is typed next goes into its dialog. One with `only`
// exists on the benches that have all those traits. Where two have the same key, the first one gets it.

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
  goTo: { group: "Review", keys: ["G"], help: "Go to a record", atOnce: true, run: (app) => app.dialogs.goTo() },
  order: { group: "Review", keys: ["O"], help: "Switch the order", run: (app) => app.switchOrder() },
  filter: { group: "Review", keys: ["V"], help: "Show the next status", run: (app) => app.switchFilter() },
  history: { group: "Review", keys: ["H"], help: "This record's history", run: (app) => app.dialogs.history() },
  repair: {
    group: "Review",
    only: "repair",
    keys: ["Shift+R"],
    help: "Repair this record",
    run: (app) => app.openRepair(),
  },

  ruling: {
    group: "Link",
    only: "disputes",
    keys: [..."123456789"],
    shown: ["1–9"],
    help: "Choose that version",
    run: (app, key) => app.choose(key - 1),
  },
  dispute: {
    group: "Link",
    only: "disputes",
    keys: ["D", "Shift+D"],
    help: "The next or previous dispute",
    run: (app, key) => app.moveToDispute(key === "Shift+D" ? -1 : 1),
  },

  alternative: {
    group: "Name",
    only: "names",
    keys: [..."123456789"],
    shown: ["1–9"],
    help: "Choose that spelling",
    run: (app, key) => app.chooseAlternative(key - 1),
  },
  name: {
    group: "Name",
    only: "names",
    keys: ["ArrowUp", "ArrowDown"],
    help: "Another name of this row",
    repeats: true,
    run: (app, key) => app.moveToName(key === "ArrowUp" ? -1 : 1),
  },
  character: {
    group: "Name",
    only: "names",
    keys: ["ArrowLeft", "ArrowRight", "Shift+ArrowLeft", "Shift+ArrowRight"],
    help: "Select a character; Shift extends",
    repeats: true,
    run: (app, key) => app.moveInChinese(key.endsWith("Left") ? -1 : 1, key.startsWith("Shift")),
  },
  take: {
    group: "Name",
    only: "names",
    keys: ["L", " "],
    help: "Take the selected characters",
    run: (app) => app.takeSelection(),
  },
  type: { group: "Name", only: "names", keys: ["T"], help: "Type the name", atOnce: true, run: (app) => app.type() },
  english: { group: "Name", only: "names", keys: ["E"], help: "Keep the English", run: (app) => app.keepEnglish() },
  fault: {
    group: "Name",
    only: "names annotating",
    keys: ["X"],
    help: "The next error type",
    run: (app) => app.nextFault(),
  },
  proposed: { group: "Name", only: "names", keys: ["B"], help: "Back to the proposal", run: (app) => app.revert() },
  unselect: { group: "Name", only: "names", keys: ["Escape"], help: "Select nothing", run: (app) => app.unselect() },
  dictionary: {
    group: "Name",
    only: "names annotating",
    keys: ["D"],
    help: "The dictionary",
    atOnce: true,
    run: (app) => app.dictionary.open(app.name.english),
  },
  acceptBelow: {
    group: "Name",
    only: "names annotating",
    keys: ["Shift+A"],
    help: "Accept all below a risk",
    atOnce: true,
    run: (app) => app.dictionary.askRisk(),
  },

  node: {
    group: "Link",
    only: "links",
    keys: ["ArrowUp", "ArrowDown", "Shift+ArrowUp", "Shift+ArrowDown"],
    help: "Select a node; Shift adds",
    repeats: true,
    run: (app, key) => app.selection.moveInGraph(key.endsWith("Up") ? -1 : 1, key.startsWith("Shift")),
  },
  word: {
    group: "Link",
    only: "links",
    keys: ["ArrowLeft", "ArrowRight", "Shift+ArrowLeft", "Shift+ArrowRight"],
    help: "Select a word; Shift extends",
    repeats: true,
    run: (app, key) => app.selection.moveInSentence(key.endsWith("Left") ? -1 : 1, key.startsWith("Shift")),
  },
  numbered: {
    group: "Link",
    only: "links annotating",
    keys: [..."123456789"],
    shown: ["1–9"],
    help: "Select that link",
    run: (app, key) => app.selectLink(app.links[key - 1]),
  },
  doubtful: {
    group: "Link",
    only: "links annotating",
    keys: ["D"],
    help: "Select the next doubtful link",
    run: (app) => app.selectDoubtful(),
  },
  role: {
    group: "Link",
    only: "links",
    keys: ["R"],
    help: "Select the role above the node",
    run: (app) => app.selection.selectRole(),
  },
  link: {
    group: "Link",
    only: "links",
    keys: ["L", " "],
    help: "Link the selection",
    run: (app) => app.selection.link(false),
  },
  merge: {
    group: "Link",
    only: "links",
    keys: ["M", "Shift+L"],
    help: "Add the selection to its links",
    run: (app) => app.selection.link(true),
  },
  hide: {
    group: "Link",
    only: "links",
    keys: ["I"],
    help: "Link as a hidden subject",
    run: (app) => app.selection.toggleHiddenSubject(),
  },
  unlink: {
    group: "Link",
    only: "links",
    keys: ["X", "Delete", "Backspace"],
    help: "Unlink the selection",
    run: (app) => app.selection.unlink(),
  },
  back: {
    group: "Link",
    only: "links",
    keys: ["B"],
    help: "Back to the proposal",
    run: ({ session }) => session.edit(shownOf(session.item)),
  },
  deselect: {
    group: "Link",
    only: "links",
    keys: ["Escape"],
    help: "Select nothing",
    run: (app) => app.selection.clear(),
  },

  penman: {
    group: "View",
    only: "links",
    keys: ["T"],
    help: "PENMAN text",
    atOnce: true,
    run: (app) => app.togglePenman(),
  },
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

const keyName = (command) => KEY_NAMES[COMMANDS[command].keys[0]] ?? COMMANDS[command].keys[0].replace("Shift+", "⇧");

// Name a key as the table does. Shift is left out where it only makes the character, as in "?".
function keyOf({ key, ctrlKey, metaKey, shiftKey }) {
  const isLetter = /^[a-z]$/i.test(key);
  const shift = shiftKey && (isLetter || key.length > 1) ? "Shift+" : "";
  return (ctrlKey || metaKey ? "Ctrl+" : "") + shift + (isLetter ? key.toUpperCase() : key);
}
