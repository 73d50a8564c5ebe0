// What the annotator must know before deciding: trouble, conflicts, notes and problems.

const bannerMaker =
  (session) =>
  (look, text, ...buttons) =>
    element(
      "div",
      { class: `banner ${look}`, role: "alert" },
      element("span", {}, text),
      buttons.map(([label, action]) => element("button", { onclick: () => session.view.act(action) }, label)),
    );

// A refusal usually comes after the page has turned, so it stays until the record is decided again.
function refusalBanners(session) {
  return [...session.refusals].map(([id, { label, why }]) => {
    const open = label && id !== session.item.id ? [[`Go back to ${label}`, () => session.visit(id)]] : [];
    return bannerMaker(session)("trouble", `Not saved: ${why}`, ...open, ["Dismiss", () => session.dismissRefusal(id)]);
  });
}

function banners(session, counts) {
  const { item, connection } = session;
  const banner = bannerMaker(session);
  const shown = refusalBanners(session);
  if (connection.trouble) {
    const kept = connection.outbox.length
      ? " Your latest decisions are kept in this browser, and are saved as soon as it is back."
      : "";
    shown.push(banner("trouble", `${connection.trouble}.${kept}`));
  }
  const last = item.history.at(-1);
  if (last?.stale) {
    const text = "This was decided in two places at once. Both versions are kept; the one saved first is shown.";
    const other = `Use the later one (${session.view.describeChange(last)})`;
    shown.push(
      banner(
        "conflict",
        text,
        ["Keep this one", () => session.restore(currentOf(item))],
        [other, () => session.restore(last)],
      ),
    );
  }
  for (const [id, label] of session.conflicts) {
    if (id === item.id) continue;
    const text = `Another tab had already decided ${label}. Both versions are kept, and that tab's counts for now.`;
    shown.push(banner("conflict", text, ["Choose", () => session.visit(id)]));
  }
  if (session.isPastEnd) {
    const left = ["todo", "skipped", "flagged"].filter((name) => counts[name]);
    const text = left.length
      ? "That was the end of this queue."
      : "Everything here is gold. Export is at the top right.";
    const go = (name) => [
      `${FILTER_NAMES[name]} (${counted(counts[name])})`,
      () => session.arrange(session.order, name),
    ];
    shown.push(banner("good", text, ...left.map(go)));
  }
  if (session.progress.isOutsideTeam) {
    const text = "This corpus is assigned to others, so what you decide here stays out of the team's gold.";
    shown.push(banner("note", `${text} Rule on records from the Agreement page.`));
  }
  if (currentOf(item).note) shown.push(banner("note", `Note: ${currentOf(item).note}`));
  if (item.isReopened)
    shown.push(banner("note", "An annotator has changed or flagged their version since this was adjudicated."));
  if (item.awaited.length) shown.push(banner("note", `Not yet finished by ${item.awaited.join(", ")}.`));
  for (const [name, note] of Object.entries(item.flags))
    shown.push(banner("note", `Flagged by ${name}: ${note || "no note"}`));
  if (item.fileNote) shown.push(banner("note", `Note in the file: ${item.fileNote}`));
  return [...shown, ...item.problems.map((problem) => banner("problem", problem))];
}
