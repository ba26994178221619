// Calls the API, which every origin has under /api.

const TIMEOUT_MS = 30_000;

/** A request that failed. Its status is 0 if no answer came. */
export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {Response} [response]
   */
  constructor(message, response) {
    super(message);
    this.status = response?.status ?? 0;
    this.retryAfterSeconds = Number(response?.headers.get('retry-after')) || 0;
    /** A route that is switched off answers as one that does not exist. */
    this.isUnknownRoute = message.startsWith('No such route');
  }
}

/**
 * The JSON that `path` answers with. Rejects with an ApiError.
 * @template T
 * @param {string} path
 * @param {RequestInit} [init]
 * @returns {Promise<T>}
 */
export async function call(path, init) {
  const response = await fetch(`/api${path}`, { signal: AbortSignal.timeout(TIMEOUT_MS), ...init }).catch(() => {
    throw new ApiError('The server did not answer. Check your connection.');
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw new ApiError(sentence(body?.error ?? `the server answered with status ${response.status}`), response);
}

/**
 * The same for a POST of `body` as JSON.
 * @template T
 * @param {string} path
 * @param {object} body
 * @returns {Promise<T>}
 */
export function post(path, body) {
  return call(path, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });
}

/**
 * What a `catch` was given, if a request failed. Anything else is a bug, and is thrown again.
 * @param {unknown} error
 */
export function failure(error) {
  if (error instanceof ApiError) return error;
  throw error;
}

/** @param {string} text */
function sentence(text) {
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}
