// What the browser's entry point and Node's both export.

export { Client } from "./client.js";
export { Agent } from "./core/agent.js";
export { Brain } from "./core/brain.js";
export { GameClient } from "./core/client.js";
export { Encounter } from "./core/encounter.js";
export { FetchTransport } from "./transport.js";
