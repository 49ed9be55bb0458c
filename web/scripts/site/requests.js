// Talking to the server. Addresses are relative to the top of the site, wherever a proxy has put that.

export const root = new URL("../../", import.meta.url);

/** The server answered, and said no. */
export class Refusal extends Error {}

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
  const response = await fetch(new URL(address, root), { method, ...(body && content) });
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

/**
 * What to tell the reader of a failed request.
 * @param {unknown} error
 */
export const explain = (error) =>
  error instanceof Refusal
    ? error.message.charAt(0).toUpperCase() + error.message.slice(1)
    : "The server cannot be reached. Check your connection, and try again.";

/**
 * Parses a page or a part of one that our own templates have made, and so have escaped.
 * @param {string} markup
 */
export const parse = (markup) => new DOMParser().parseFromString(markup, "text/html");
