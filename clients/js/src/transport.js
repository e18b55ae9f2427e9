// How requests reach the service.

import { describe } from "./core/log.js";

/** @import { Request, Response } from "../types/common.js" */

const MAX_RESPONSE_BYTES = 16 << 20;
/** A browser refuses a keepalive request that takes a page's bodies in flight past this. */
const KEEPALIVE_BYTES = 64 << 10;
let keepaliveByteCount = 0;

export class FetchTransport {
  /** While it is set, requests may outlive the page. */
  keepalive = false;
  /** What else to check on this platform when no answer comes. */
  advice = "";

  /** @param {Request} request @param {(response: Response) => void} done */
  send(request, done) {
    const byteCount = this.keepalive ? new TextEncoder().encode(request.body).length : 0;
    // What does not fit goes as a plain request, which still arrives if the page is only hidden.
    const reserved = keepaliveByteCount + byteCount <= KEEPALIVE_BYTES ? byteCount : 0;
    keepaliveByteCount += reserved;
    void post(request, reserved > 0).then((response) => {
      keepaliveByteCount -= reserved;
      done(response);
    });
  }
}

/** Never rejects. @param {Request} request @param {boolean} keepalive @returns {Promise<Response>} */
async function post({ url, headers, body, timeoutS }, keepalive) {
  if (!/^https?:\/\//i.test(url)) return { status: 0, body: "the url must start with https:// or http://" };
  // Left to fetch, the error would put the key in the log.
  if (/[^ -~]/.test(headers.Authorization ?? "")) {
    return { status: 0, body: "the key has a line break, or another character that no key has" };
  }
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(new Error(`timed out after ${timeoutS} s`)), timeoutS * 1000);
  try {
    const response = await fetch(url, {
      method: "POST",
      headers,
      body,
      keepalive,
      credentials: "omit",
      redirect: "error", // A redirect would hand the key to wherever it points.
      signal: controller.signal,
    });
    const retryAfter = response.headers.get("retry-after") ?? "";
    return { status: response.status, body: await readText(response.body), retryAfter };
  } catch (error) {
    controller.abort();
    // Node says only "fetch failed", and keeps the reason in the cause.
    const cause = error instanceof Error && error.cause ? describe(error.cause) : "";
    return { status: 0, body: cause || describe(error) };
  } finally {
    clearTimeout(timer);
  }
}

/** @param {ReadableStream<Uint8Array> | null} stream */
async function readText(stream) {
  const [reader, decoder] = [stream?.getReader(), new TextDecoder()];
  let [text, byteCount] = ["", 0];
  for (let part; (part = await reader?.read()) && !part.done;) {
    byteCount += part.value.length;
    if (byteCount > MAX_RESPONSE_BYTES) throw new Error("the answer is too long");
    text += decoder.decode(part.value, { stream: true });
  }
  return text + decoder.decode();
}
