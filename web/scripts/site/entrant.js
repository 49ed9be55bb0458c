// An entrant's page: sending a file, and going back to an earlier version.

import { byId, typed } from "../dom.js";
import { refresh } from "./page.js";
import { ask, explain } from "./requests.js";

/** @type {(text: string, isProblem?: boolean) => void} */
function say(text, isProblem = false) {
  byId("message").textContent = text;
  byId("message").className = isProblem ? "notice" : "";
}

/** @type {(request: Promise<{ version: number, status: string }>, done: string) => Promise<boolean>} */
async function report(request, done) {
  try {
    const { version, status } = await request;
    say(status === "unchanged" ? `That is the same as version ${version}.` : `Version ${version} ${done}`);
    await refresh();
    return true;
  } catch (error) {
    say(explain(error), true);
    return false;
  }
}

/** @type {(files: File[], mostBytes: number) => Promise<void>} */
async function send(files, mostBytes) {
  const [file, note] = [files[0], typed("note", HTMLInputElement)];
  if (files.length !== 1) return say("Send one file. If your bot has several, zip their folder.", true);
  say(`Sending ${file.name}…`);
  const query = new URLSearchParams({ filename: file.name, note: note.value });
  if (typed("is-trial", HTMLInputElement).checked) return sendTrial(file, query, mostBytes);
  if (file.size > mostBytes) {
    // The server must hear of it, so that the organiser sees that something was sent. One byte too many is enough.
    await ask("POST", `api/v1/versions?${query}`, file.slice(0, mostBytes + 1)).catch(() => {});
    return say(`${file.name} is over the limit of ${mostBytes / 2 ** 20} MB.`, true);
  }
  if (await report(ask("POST", `api/v1/versions?${query}`, file), "has arrived.")) note.value = "";
}

/** @type {(file: File, query: URLSearchParams, mostBytes: number) => Promise<void>} */
async function sendTrial(file, query, mostBytes) {
  if (file.size > mostBytes) return say(`${file.name} is over the limit of ${mostBytes / 2 ** 20} MB.`, true);
  try {
    await ask("POST", `api/v1/trials?${query}`, file);
    // So that the next file is not taken for a trial by mistake.
    typed("is-trial", HTMLInputElement).checked = false;
    say(`${file.name} is being tried. It is not handed in.`);
    await refresh();
  } catch (error) {
    say(explain(error), true);
  }
}

/** @param {HTMLElement} zone */
function setUpUploads(zone) {
  const [picker, mostBytes] = [typed("file", HTMLInputElement), Number(zone.dataset.mostBytes)];
  byId("choose-file").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    send([...(picker.files ?? [])], mostBytes);
    // Otherwise choosing the same file again would be no change.
    picker.value = "";
  });
  // The whole page takes a file, as a near miss would open it in the browser.
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    const isFolder = [...(event.dataTransfer?.items ?? [])].some((item) => item.webkitGetAsEntry()?.isDirectory);
    if (isFolder) say("That is a folder. Zip it, and drop the zip.", true);
    else send([...(event.dataTransfer?.files ?? [])], mostBytes);
  });
}

const dropZone = document.getElementById("drop-zone");
if (dropZone) setUpUploads(dropZone);
document.addEventListener("click", ({ target }) => {
  const address = target instanceof HTMLElement && target.dataset.restore;
  if (address) report(ask("POST", address), "plays again.");
});
