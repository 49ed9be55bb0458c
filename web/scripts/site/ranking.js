// The projector's standings. It shows as many as fit, and then the next ones, so that everyone is seen.

import { byId } from "../dom.js";

const PAGE_MS = 8000;

/** The index of the first row in view. */
let first = 0;

/** @param {boolean} turns Whether to go on to the next rows. */
function showRows(turns) {
  const list = byId("ranking");
  const count = list.children.length;
  if (count === 0) return;
  const rowHeight = list.children[0].getBoundingClientRect().height;
  const fitting = Math.max(Math.floor((byId("ranking-view").clientHeight + 1) / rowHeight), 1);
  if (turns) first += fitting;
  if (first >= count || fitting >= count) first = 0;
  const last = Math.min(first + fitting, count);
  list.style.translate = `0 ${-first * rowHeight}px`;
  list.style.clipPath = `inset(0 0 ${(count - last) * rowHeight}px)`;
  byId("ranking-place").textContent = fitting < count ? `${first + 1}–${last} of ${count}` : "";
}

showRows(false);
window.setInterval(() => showRows(true), PAGE_MS);
window.addEventListener("resize", () => showRows(false));
document.addEventListener("updated", () => showRows(false));
