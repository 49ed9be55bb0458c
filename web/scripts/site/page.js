// What every page of the site does. Above all, it keeps the parts that are marked data-live up to date.

import { byId } from "../dom.js";
import { drawDeadline } from "./deadline.js";
import { checkSignIn, watchSignIn } from "./identity.js";
import { parse, request, root } from "./requests.js";
import { applyStyles, update } from "./update.js";

const TICK_MS = 250;
/** The least time between two requests for the page, and the most: without events, and with them. */
const LEAST_PAUSE_MS = 1000;
const POLL_MS = 4000;
const LONGEST_PAUSE_MS = 30_000;
/** Rows stay where they are for this long after the pointer has moved over them. */
const AIMING_MS = 1000;

/** @type {EventSource | undefined} */
let events;
let hasEvents = false;
let isStale = false;
let isFetching = false;
let lastAsked = performance.now();
/** @type {Map<Element, Element>} Each part that has yet to be updated, with its fresh copy. */
const waiting = new Map();
let isPressing = false;
let lastAimed = -Infinity;
/** Counts the requests, so that an older answer cannot undo a newer. */
let requestsSent = 0;

/** Asks for this page again, and returns once the answer is there. */
export async function refresh() {
  const asked = ++requestsSent;
  isStale = false;
  isFetching = true;
  try {
    const response = await request(location.href, { signal: AbortSignal.timeout(LONGEST_PAUSE_MS) });
    if (!response.ok) throw new Error(response.statusText);
    const page = parse(await response.text());
    if (asked !== requestsSent) return;
    showConnection("live");
    if (checkSignIn(page.body.dataset.signedInAs ?? "")) takeParts(page);
  } catch {
    hasEvents = false;
    showConnection("reconnecting");
  } finally {
    if (asked === requestsSent) isFetching = false;
    lastAsked = performance.now();
  }
}

/** @param {Document} page */
function takeParts(page) {
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) waiting.set(part, fresh);
  }
  updateParts();
}

/** Nothing changes under a click that has begun, or under text that is selected. */
function updateParts() {
  if (waiting.size === 0 || isPressing || performance.now() - lastAimed < AIMING_MS) return;
  const selection = window.getSelection();
  const free = [...waiting].filter(([part]) => !selection || selection.isCollapsed || !selection.containsNode(part, true));
  for (const [part, fresh] of free) {
    waiting.delete(part);
    update(part, fresh);
  }
  byId("held").hidden = waiting.size === 0;
  drawDeadline();
  if (free.length > 0) document.dispatchEvent(new Event("updated"));
}

function tick() {
  drawDeadline();
  updateParts();
  const pause = isStale ? LEAST_PAUSE_MS : hasEvents ? LONGEST_PAUSE_MS : POLL_MS;
  if (document.hidden || isFetching || performance.now() - lastAsked < pause) return;
  // The browser connects again by itself, unless it got an answer, such as a proxy's error.
  if (events?.readyState === EventSource.CLOSED) listen();
  refresh();
}

/** A hidden page gives its stream up, as a browser allows only six connections to one host. */
function listen() {
  events?.close();
  hasEvents = false;
  if (document.hidden) return;
  events = new EventSource(new URL("api/v1/events", root));
  events.addEventListener("message", () => {
    hasEvents = true;
    isStale = true;
  });
  events.addEventListener("error", () => {
    isStale ||= hasEvents;
    hasEvents = false;
  });
}

/** @param {"live" | "reconnecting"} state */
function showConnection(state) {
  if (byId("connection").textContent === state) return;
  byId("connection").textContent = state;
  byId("connection").className = `stage ${state}`;
}

/** @param {PointerEvent} event */
function followPointer({ type, target, buttons }) {
  isPressing = buttons > 0 && type !== "pointercancel";
  // A click comes a moment after the pointer is lifted.
  const isAiming = type === "pointerup" || (target instanceof Element && target.closest("[data-live] :is(table, .opponents)"));
  if (isAiming) lastAimed = performance.now();
}

applyStyles(document.body);
watchSignIn();
drawDeadline();
if (document.querySelector("main [data-live]")) {
  listen();
  showConnection("live");
  document.addEventListener("visibilitychange", listen);
  for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup", "pointercancel"])) {
    document.addEventListener(type, followPointer);
  }
  window.setInterval(tick, TICK_MS);
}
