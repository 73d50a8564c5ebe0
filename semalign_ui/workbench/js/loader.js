// Streamlit sends a component's own code again with every reply. So that is only this, and the rest comes in `data`.
export default async function (component) {
  const { code } = component.data;
  window.semalignCode ??= load(code);
  const { receive, sheet } = await window.semalignCode;
  const root = component.parentElement;
  if (!root.adoptedStyleSheets.length) root.adoptedStyleSheets = [sheet];
  receive(component);
}

async function load({ js, css }) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  const { receive } = await import(URL.createObjectURL(new Blob([js], { type: "text/javascript" })));
  return { receive, sheet };
}
