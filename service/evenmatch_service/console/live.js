// Repeats a task while the tab is in view, one run at a time.

const INTERVAL_MS = 2000;

export class Live {
  #task;
  #timer;
  #running = Promise.resolve();
  #isRunning = false;
  #isPaused = false;

  constructor(task) {
    this.#task = task;
    document.addEventListener("visibilitychange", () => this.#tick());
  }

  get isPaused() {
    return this.#isPaused;
  }

  set isPaused(value) {
    this.#isPaused = value;
    this.#tick();
  }

  /** Runs it even if paused. It waits for a run in progress, whose answers may be out of date. */
  now() {
    const run = this.#running.then(this.#task).catch(reportError);
    this.#running = run;
    this.#isRunning = true;
    return run.then(() => {
      if (run !== this.#running) return;
      this.#isRunning = false;
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#tick(), INTERVAL_MS);
    });
  }

  /** As `now`, for when a run in progress no longer matters, and may hang. */
  restart() {
    this.#running = Promise.resolve();
    return this.now();
  }

  #tick() {
    if (!document.hidden && !this.#isPaused && !this.#isRunning) this.now();
  }
}
