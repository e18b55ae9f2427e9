// Starts the game, or says why it cannot. It imports nothing else, since that may be what failed.

try {
  await import("./main.js");
} catch (error) {
  document.getElementById("cause").textContent = error.message;
  document.getElementById("reload").addEventListener("click", () => location.reload());
  document.body.dataset.screen = "failed";
}
