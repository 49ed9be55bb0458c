// An invitation link. Its token comes after the #, which a browser sends to no server or proxy.

import { byId } from "../dom.js";
import { Refusal, ask, explain, root } from "./requests.js";

let token = "";

/** @param {string} text */
function sayProblem(text) {
  byId("message").textContent = text;
  byId("message").className = text ? "notice" : "";
}

const goOn = () => location.replace(new URL("me", root));

/** @param {boolean} maySwitch Whether it may sign out someone else. */
async function signIn(maySwitch) {
  const sent = token;
  try {
    const { bot, signed_in_as: current } = await ask("POST", "join", { token: sent, may_switch: maySwitch });
    // Another link has been opened meanwhile.
    if (sent !== token) return;
    if (bot === current) return goOn();
    byId("current").textContent = current;
    byId("invited").textContent = bot;
    byId("question").hidden = false;
  } catch (error) {
    byId("question").hidden = true;
    sayProblem(error instanceof Refusal ? explain(error) : "The server cannot be reached. Open your link again.");
  }
}

function takeLink() {
  token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
  history.replaceState(null, "", location.pathname);
  byId("question").hidden = true;
  sayProblem(token ? "" : "This address has no token. Open the whole link that the organiser gave you.");
  if (token) signIn(false);
}

byId("stay").addEventListener("click", goOn);
byId("switch").addEventListener("click", () => signIn(true));
// Otherwise Back could bring the question back, for the next person at this computer to answer.
window.addEventListener("pagehide", () => (token = ""));
// A link that is opened on this page does not load it again.
window.addEventListener("hashchange", takeLink);
takeLink();
