// The loader calls this on mounting and again with every reply.
export function receive({ parentElement, data, setStateValue }) {
  let app = parentElement.workbench;
  if (app?.scope !== data.scope || !app.root.isConnected) {
    app?.close();
    const used = parentElement.querySelector(".workbench");
    parentElement.blank ??= used.cloneNode(true);
    const root = parentElement.blank.cloneNode(true);
    used.replaceWith(root);
    window.semalignWorkbench?.close();
    const ForLinks = data.isExercise ? ExerciseBench : data.isAdjudicating ? DisputeBench : LinkBench;
    const Bench = data.isNames ? NameBench : ForLinks;
    app = parentElement.workbench = window.semalignWorkbench = new Bench(root, data);
    app.start();
  }
  app.corpus = data.corpus;
  app.session.connection.send = (request) => (app.root.isConnected ? setStateValue("request", request) : app.close());
  app.session.connection.receive(data.reply);
}
