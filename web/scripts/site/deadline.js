// The deadline in the reader's own time, with the time that is left.

import { count } from "../dom.js";

const MINUTE_MS = 60_000;
const dayFormat = new Intl.DateTimeFormat("en-GB", { dateStyle: "full" });
const timeFormat = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit", timeZoneName: "short" });
/** The reader's clock may be wrong. */
const serverAhead = Number(document.body.dataset.now) - Date.now();

/** @param {Date} time */
function describeTime(time) {
  if (time.getHours() + time.getMinutes() + time.getSeconds() > 0) return `on ${dayFormat.format(time)} at ${timeFormat.format(time)}`;
  return `at the end of ${dayFormat.format(time.getTime() - 1)}`;
}

/** @param {number} left In milliseconds. */
function describeTimeLeft(left) {
  const minutes = Math.floor(left / MINUTE_MS);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${count(Math.floor(hours / 24), "day")} and ${count(hours % 24, "hour")}`;
  if (hours > 0) return `${count(hours, "hour")} and ${count(minutes % 60, "minute")}`;
  return minutes > 0 ? count(minutes, "minute") : "less than a minute";
}

export function drawDeadline() {
  for (const time of document.querySelectorAll(".time")) {
    const words = describeTime(new Date(Number(time.getAttribute("data-time"))));
    if (time.textContent !== words) time.textContent = words;
  }
  const place = document.getElementById("closes");
  if (!place) return;
  const closes = new Date(Number(place.dataset.time));
  const left = closes.getTime() - (Date.now() + serverAhead);
  const text =
    left <= 0 || place.classList.contains("passed")
      ? `Entries closed ${describeTime(closes)}.`
      : `Entries close ${describeTime(closes)}. Time left: ${describeTimeLeft(left)}.`;
  if (place.textContent !== text) place.textContent = text;
}
