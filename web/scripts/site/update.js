// Makes a part of the page like a fresh copy of it. Nodes that are in both stay, with their focus and their state.

/**
 * The security policy refuses style attributes, so the templates give them another name.
 * @param {Element} part
 */
export function applyStyles(part) {
  for (const element of [part, ...part.querySelectorAll("[data-style]")]) applyStyle(element);
}

/** @param {Element} element */
function applyStyle(element) {
  if (element instanceof HTMLElement && element.dataset.style) element.style.cssText = element.dataset.style;
}

/** @type {(old: Element, fresh: Element) => void} */
export function update(old, fresh) {
  const hasNewStyle = old.getAttribute("data-style") !== fresh.getAttribute("data-style");
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // The reader decides what is unfolded.
    if (name === "open" || name === "style" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  if (hasNewStyle) applyStyle(old);
  // A script draws what is inside these.
  if (!old.hasAttribute("data-drawn")) updateChildren(old, [...fresh.childNodes]);
}

/** @type {(parent: Element, fresh: Node[]) => void} */
export function updateChildren(parent, fresh) {
  const spare = Map.groupBy(parent.childNodes, keyOf);
  const wanted = fresh.map((node) => {
    const same = spare.get(keyOf(node))?.shift();
    if (same instanceof Element && node instanceof Element) update(same, node);
    else if (same && same.nodeValue !== node.nodeValue) same.nodeValue = node.nodeValue;
    else if (node instanceof Element) applyStyles(node);
    return same ?? node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  arrange(parent, wanted);
}

/**
 * A row or a cell is known by its link, so that it is still the same one when the standings change.
 * @param {Node} node
 */
function keyOf(node) {
  if (!(node instanceof Element)) return node.nodeName;
  const link = node.matches("tr, td, li") ? node.querySelector("a")?.getAttribute("href") : "";
  return `${node.nodeName} ${node.id || link || node.getAttribute("value") || ""}`;
}

/**
 * A node that is moved loses the focus, so the others are moved around the one that has it.
 * @type {(parent: Element, wanted: Node[]) => void}
 */
function arrange(parent, wanted) {
  let next = parent.firstChild;
  for (const node of wanted) {
    if (node === next || (node.parentNode === parent && node.contains(document.activeElement))) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}
