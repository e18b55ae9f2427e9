// What `evenmatch play` and the address tell the page.

const TIMEOUT_MS = 10_000;

export const asked = (name) => new URLSearchParams(location.search).get(name);
export const setup = await load();
export const player = asked("player") || setup.player;

async function load() {
  try {
    const response = await fetch(new URL("setup.json", import.meta.url), { signal: AbortSignal.timeout(TIMEOUT_MS) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await response.json();
  } catch (cause) {
    throw new Error(`setup.json could not be read: ${cause.message}`, { cause });
  }
}
