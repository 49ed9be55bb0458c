// An entrant's page: sending a file, and going back to an earlier version.

import { byId, typed } from "../dom.js";
import { refresh } from "./page.js";
import { ask, explain } from "./requests.js";

const BEING_CHECKED = ".queued, .building, .checking";

/** @type {() => boolean} Whether what the page last told the reader is still so. */
let isStillTrue = () => true;

/** @type {(text: string, kind: "notice" | "", stillTrue?: () => boolean) => void} */
function say(text, kind, stillTrue = () => true) {
  const message = document.getElementById("message");
  if (!message) return;
  message.textContent = text;
  message.className = kind;
  isStillTrue = stillTrue;
}

/** @type {(id: string, stages: string) => () => boolean} Whether a version or a trial is at one of these stages. */
const isAt = (id, stages) => () => Boolean(document.querySelector(`#${id} .heading :is(${stages})`));

/**
 * Sends a change, and then says what `describe` makes of the answer.
 * @type {(address: string, file: Blob | undefined, describe: (answer: any) => [string, () => boolean]) => Promise<boolean>}
 */
async function change(address, file, describe) {
  // The page would not show the result while text is selected.
  window.getSelection()?.removeAllRanges();
  try {
    const [text, stillTrue] = describe(await ask("POST", address, file));
    await refresh();
    say(text, "", stillTrue);
    return true;
  } catch (error) {
    await refresh();
    // The page itself says why an upload could not be read, for as long as that is so.
    const isShown = document.getElementById("refusal")?.textContent.toLowerCase().includes(explain(error).slice(0, 30).toLowerCase());
    const wasClosed = Boolean(document.getElementById("closed"));
    say(isShown ? "" : explain(error), isShown ? "" : "notice", () => wasClosed === Boolean(document.getElementById("closed")));
    return false;
  }
}

/** @type {(receipt: { version: number, status: string }) => [string, () => boolean]} */
function describeUpload({ version, status }) {
  const id = `version-${version}`;
  if (status === "unchanged") return [`That is the same as version ${version}, so nothing has changed.`, isAt(id, `.active, ${BEING_CHECKED}`)];
  if (status === "active") return [`Version ${version} plays now.`, isAt(id, ".active")];
  return [`Version ${version} has arrived, and is being checked.`, isAt(id, BEING_CHECKED)];
}

/** @param {File[]} files */
async function send(files) {
  const { bot, mostBytes } = byId("drop-zone").dataset;
  const limit = Number(mostBytes);
  const note = typed("note", HTMLInputElement);
  const isTrial = typed("is-trial", HTMLInputElement);
  const [file] = files;
  isTrial.checked &&= !document.getElementById("closed");
  if (files.length !== 1) return say("Send one file. If your bot has several, zip their folder.", "notice");
  const query = `bot=${bot}&${new URLSearchParams({ filename: file.name, note: note.value })}`;
  say(`Sending ${file.name}…`, "");
  if (file.size > limit) {
    // The server must hear of it, so that the organiser sees that something was sent. One byte too many is enough.
    if (!isTrial.checked) await ask("POST", `api/v1/versions?${query}`, file.slice(0, limit + 1)).catch(() => {});
    say(`${file.name} is over the limit of ${limit / 2 ** 20} MB.`, "notice");
  } else if (isTrial.checked) {
    const isTaken = await change(`api/v1/trials?${query}`, file, () => [`${file.name} is being tried. It is not handed in. The next file will be, unless you tick the box again.`, isAt("trial", BEING_CHECKED)]);
    // So that the next file is not taken for a trial by mistake.
    if (isTaken) isTrial.checked = false;
  } else if (await change(`api/v1/versions?${query}`, file, describeUpload)) {
    note.value = "";
  }
}

/** @param {DragEvent} event */
function takeDrag(event) {
  // The whole page takes a file, as a near miss would open it in the browser.
  event.preventDefault();
  const zone = document.getElementById("drop-zone");
  zone?.classList.toggle("over", event.type === "dragover");
  if (event.type !== "drop") return;
  const isFolder = [...(event.dataTransfer?.items ?? [])].some((item) => item.webkitGetAsEntry()?.isDirectory);
  if (!zone) say("Nothing was handed in, as this page takes no files now.", "notice", () => !document.getElementById("drop-zone"));
  else if (isFolder) say("That is a folder. Zip it, and drop the zip.", "notice");
  else send([...(event.dataTransfer?.files ?? [])]);
}

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) document.addEventListener(type, takeDrag);
document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || target.id !== "file") return;
  send([...(target.files ?? [])]);
  // Otherwise choosing the same file again would be no change.
  target.value = "";
});
document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.id === "choose-file") byId("file").click();
  if (target.dataset.restore) change(target.dataset.restore, undefined, describeUpload);
});
document.addEventListener("updated", () => isStillTrue() || say("", ""));
