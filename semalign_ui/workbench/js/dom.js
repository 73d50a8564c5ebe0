// Build and find elements. Children are added as text or as elements, and never parsed as HTML.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {Record<string, string | number | boolean | undefined | (() => unknown)>} Attributes */

/**
 * Return a new HTML element. Attributes and children that are false or undefined are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {Children} children
 */
export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {keyof SVGElementTagNameMap} tag @param {Attributes} attributes @param {Children} children */
export function svgElement(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Children} cells */
export function tableRow(cells) {
  const data = cells.map((cell) => element("td", {}, cell));
  return element("tr", {}, data);
}

/** Replace all of an element's children. @param {Element} parent @param {Children} children */
export function fill(parent, ...children) {
  parent.replaceChildren(...flattened(children));
}

/**
 * Return the first match, which must be there.
 * @template {Element} [Found=HTMLElement]
 * @param {ParentNode} parent @param {string} selector @returns {Found}
 */
export function find(parent, selector) {
  const found = parent.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return /** @type {Found} */ (found);
}

/** @param {ParentNode} parent @param {string} selector */
export const findAll = (parent, selector) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);

/** @param {Event} event */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.target);

/**
 * Return the attribute `data-NAME` of an element, or of its nearest ancestor that has one.
 * @param {Element} target @param {string} name
 */
export const nearestData = (target, name) => target.closest(`[data-${name}]`)?.getAttribute(`data-${name}`);

/** @template {Element} Made @param {Made} made @param {Attributes} attributes @param {Children} children */
function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name.replace(/^on/, ""), value);
    else if (value !== undefined && value !== false) made.setAttribute(name, String(value));
  }
  made.append(...flattened(children));
  return made;
}

/** @param {Child} child @returns {(Node | string)[]} */
function flattened(child) {
  if (Array.isArray(child)) return child.flatMap(flattened);
  return typeof child === "number" ? [String(child)] : child ? [child] : [];
}
