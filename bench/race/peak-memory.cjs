// Preloaded into Brainfold, to print its peak memory as the peers print theirs. The figure includes every thread.
if (require("node:worker_threads").isMainThread) {
  process.on("exit", () => console.log(JSON.stringify({ mebibytes: process.resourceUsage().maxRSS / 1024 })));
}
