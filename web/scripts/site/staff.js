// The buttons on the staff's page of one entrant.

import { byId, typed } from "../dom.js";
import { refresh } from "./page.js";
import { Refusal, ask, explain } from "./requests.js";

/** @param {DOMStringMap} button */
function detailsOf({ act, member }) {
  if (act !== "extend") return { member };
  // The field has the reader's own time.
  const until = new Date(typed("until", HTMLInputElement).value);
  if (Number.isNaN(until.getTime())) throw new Refusal("choose a date and a time first");
  return { until: until.toISOString(), milestone: typed("extended", HTMLSelectElement).value };
}

document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLButtonElement) || !target.dataset.act) return;
  if (target.dataset.ask && !window.confirm(`${target.dataset.ask} Go on?`)) return;
  const message = byId("message");
  try {
    const answer = await ask("POST", `staff/bots/${byId("actions").dataset.bot}/${target.dataset.act}`, detailsOf(target.dataset));
    message.textContent = answer.message;
    message.className = "";
    await refresh();
  } catch (error) {
    message.textContent = explain(error);
    message.className = "notice";
  }
});
