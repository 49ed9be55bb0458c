// Making and finding elements. Text only ever enters the page as text nodes.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

/**
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function populate(element, attributes, children) {
  const { style, ...others } = attributes;
  for (const [name, value] of Object.entries(others)) element.setAttribute(name, String(value));
  // A strict security policy refuses the attribute, but allows this.
  if (style) element.style.cssText = String(style);
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => populate(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  populate(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Finds an element that the templates must provide, and checks its type.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 */
export function typed(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${kind.name} #${id}`);
}

/** @param {string} id */
export const byId = (id) => typed(id, HTMLElement);

const numberFormat = new Intl.NumberFormat("en");

/** @param {number} number */
export const thousands = (number) => numberFormat.format(number);

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(part: number, whole: number) => string} */
export const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
