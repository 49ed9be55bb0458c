// What every page of the site does: it styles its charts, and keeps the parts that are marked data-live up to date.

import { byId } from "../dom.js";
import { parse, root } from "./requests.js";

const RECONNECT_MS = 3000;

/** @type {Map<string, string>} Each live part as the server last sent it. */
const sent = new Map();
/** @type {EventSource | undefined} */
let events;
let isFetching = false;
let isStale = false;

/**
 * The security policy refuses style attributes, so the templates give them another name.
 * @param {ParentNode} part
 */
function applyStyles(part) {
  for (const element of part.querySelectorAll("[data-style]")) {
    if (element instanceof HTMLElement) element.style.cssText = element.dataset.style ?? "";
  }
}

/** Asks for this page again, one request at a time. */
export async function refresh() {
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  try {
    while (isStale) {
      isStale = false;
      const response = await fetch(location.href);
      if (response.ok) replaceLiveParts(parse(await response.text()));
    }
  } catch {
    // The event stream has been cut too, and asks again when it is back.
  } finally {
    isFetching = false;
  }
}

/** @param {Document} page */
function replaceLiveParts(page) {
  for (const old of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(old.id);
    // The reader is no longer signed in.
    if (!fresh) return location.reload();
    const markup = serialize(fresh);
    if (sent.get(old.id) === markup) continue;
    sent.set(old.id, markup);
    const restore = rememberState(old);
    old.replaceWith(fresh);
    applyStyles(fresh);
    restore(fresh);
  }
}

/** @param {Element} part */
const serialize = (part) => new XMLSerializer().serializeToString(part);

/**
 * Returns what gives a new part the focus, the unfolded details and the scroll positions of the old one.
 * @param {Element} old
 * @returns {(fresh: Element) => void}
 */
function rememberState(old) {
  const keyOf = (/** @type {Element} */ it) => it.id || it.getAttribute("href") || it.getAttribute("aria-label");
  const focused = document.activeElement && old.contains(document.activeElement) && keyOf(document.activeElement);
  const unfolded = new Map([...old.querySelectorAll("details")].map(({ id, open }) => [id, open]));
  const scrolls = [...old.querySelectorAll(".scroller")].map(({ scrollLeft, scrollTop }) => [scrollLeft, scrollTop]);
  return (fresh) => {
    for (const details of fresh.querySelectorAll("details")) details.open = unfolded.get(details.id) ?? details.open;
    fresh.querySelectorAll(".scroller").forEach((it, index) => it.scrollTo(scrolls[index]?.[0], scrolls[index]?.[1]));
    const same = [...fresh.querySelectorAll("a, button, [tabindex]")].find((it) => focused && keyOf(it) === focused);
    if (same instanceof HTMLElement) same.focus({ preventScroll: true });
  };
}

/** A hidden page gives its stream up, as a browser allows only six connections to one host. */
function listen() {
  events?.close();
  if (document.hidden) return;
  const stream = (events = new EventSource(new URL("api/v1/events", root)));
  stream.addEventListener("message", () => {
    showConnection("live");
    refresh();
  });
  stream.addEventListener("error", () => {
    showConnection("reconnecting");
    // The browser tries again by itself, unless it got an answer, such as a proxy's error.
    if (stream.readyState === EventSource.CLOSED) window.setTimeout(listen, RECONNECT_MS);
  });
}

/** @param {"live" | "reconnecting"} state */
function showConnection(state) {
  if (byId("connection").textContent === state) return;
  byId("connection").textContent = state;
  byId("connection").className = `stage ${state}`;
}

for (const part of document.querySelectorAll("[data-live]")) sent.set(part.id, serialize(part));
applyStyles(document);
if (sent.size > 0) {
  listen();
  document.addEventListener("visibilitychange", listen);
}
