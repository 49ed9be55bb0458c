// Talking to the server. Addresses are relative to the top of the site, wherever a proxy has put that.

export const root = new URL("../../", import.meta.url);

/** The server answered, and said no. */
export class Refusal extends Error {}

/**
 * Fetches an address. If the site has come to show other results, such as a ladder's final, the page starts afresh,
 * as the place where it was could give away who won.
 * @type {(address: string | URL, options?: RequestInit) => Promise<Response>}
 */
export async function request(address, options) {
  const response = await fetch(new URL(address, root), options);
  const contest = response.headers.get("referee-contest");
  if (contest && contest !== document.body.dataset.contest) {
    history.replaceState(null, "", new URL(document.body.classList.contains("screen") ? "screen" : "./", root));
    location.reload();
    throw new Refusal("this site now shows other results");
  }
  return response;
}

/**
 * Returns the JSON of the answer. It throws a Refusal with the server's words, or another error if there is no answer.
 * @param {string} method
 * @param {string} address
 * @param {Blob | object} [body] A file is sent as it is, and anything else as JSON.
 * @returns {Promise<any>}
 */
export async function ask(method, address, body) {
  const content =
    body instanceof Blob ? { body } : { body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await request(address, { method, ...(body && content) });
  if (!response.headers.has("referee-contest")) throw new Refusal(describeProxyError(response.status));
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

/** @param {number} status Of an answer that came from a proxy, and not from the referee. */
const describeProxyError = (status) =>
  status === 413
    ? "the web server in front of this site refused the file as too large; tell the organiser"
    : "the site is not answering; try again in a moment";

/**
 * What to tell the reader of a failed request.
 * @param {unknown} error
 */
export function explain(error) {
  if (!(error instanceof Refusal)) return "The server cannot be reached. Check your connection, and try again.";
  const sentence = error.message.charAt(0).toUpperCase() + error.message.slice(1);
  return /[.\n]$|\n/.test(sentence) ? sentence : `${sentence}.`;
}

/**
 * Parses a page or a part of one that our own templates have made, and so have escaped.
 * @param {string} markup
 */
export const parse = (markup) => new DOMParser().parseFromString(markup, "text/html");
