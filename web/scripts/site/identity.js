// All the tabs of a browser share one sign-in. A tab must not go on showing an entrant who has left the computer.

import { byId, html } from "../dom.js";
import { root } from "./requests.js";

const signedInAs = document.body.dataset.signedInAs ?? "";
const otherTabs = new BroadcastChannel(root.href);
let isOutdated = false;

/**
 * Returns whether this page is still for whoever is signed in. If it is not, it takes their things away.
 * @param {string} now Who is signed in now.
 */
export function checkSignIn(now) {
  if (isOutdated || now === signedInAs) return !isOutdated;
  isOutdated = true;
  if (now === "" || signedInAs === "" || !document.getElementById("account")) loadAgain();
  else replacePage(now);
  return false;
}

function loadAgain() {
  document.querySelector("main")?.replaceChildren();
  location.reload();
}

/**
 * A reload would turn it into the other entrant's page unnoticed, ready to take this entrant's file.
 * @param {string} now
 */
function replacePage(now) {
  const text = `This page was opened for ${signedInAs}, but ${now} has signed in on this computer since. `;
  const link = html("a", { href: new URL("me", root).href }, `Go on as ${now}`);
  byId("account").remove();
  document.querySelector("h1")?.replaceChildren("Someone else has signed in");
  document.querySelector("main")?.replaceChildren(html("p", { class: "notice", role: "alert" }, text, link));
}

export function watchSignIn() {
  // A public page has nothing to hide, and a game on it would be lost.
  otherTabs.addEventListener("message", ({ data }) => signedInAs && checkSignIn(data));
  // Back may bring a page out of the browser's memory, as it was before someone signed out.
  window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  otherTabs.postMessage(signedInAs);
}
