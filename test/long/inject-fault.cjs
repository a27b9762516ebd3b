// Preloaded into the command line. It logs the main thread's file-system mutations under FAULT.directory, and injects
// one fault before the mutation with FAULT.index, so that a test can aim at windows that last microseconds.
const fs = require("node:fs");
const { resolve } = require("node:path");

const { directory, logFile, index, kind, editedFile, editText } = JSON.parse(process.env.FAULT);
const { appendFileSync } = fs;
let mutationCount = 0;
let isNested = false;

function injectFault(path) {
  if (kind === "edit") appendFileSync(editedFile, editText);
  else if (kind === "EPERM")
    throw Object.assign(new Error(`EPERM: operation not permitted, rename '${path}'`), {
      code: kind,
      syscall: "rename",
    });
  else process.kill(process.pid, kind);
}

function interceptCalls(module, name) {
  const original = module[name];
  module[name] = (...args) => {
    const paths = args.slice(0, name === "renameSync" ? 2 : 1).map((path) => resolve(String(path)));
    // Locks and checkpoints are written on timers, which would shift the indices.
    if (isNested || !paths[0].startsWith(directory) || /\/(locks|checkpoints)\b/.test(paths[0]))
      return original(...args);
    isNested = true;
    try {
      if (logFile) appendFileSync(logFile, `${JSON.stringify({ name, paths })}\n`);
      if (mutationCount++ === index) injectFault(paths[0]);
      return original(...args);
    } finally {
      isNested = false;
    }
  };
}

if (require("node:worker_threads").isMainThread) {
  for (const name of ["renameSync", "rmSync", "rmdirSync", "writeFileSync", "appendFileSync"]) interceptCalls(fs, name);
  interceptCalls(fs.promises, "writeFile");
  require("node:module").syncBuiltinESMExports();
}
