import { type ChildProcess, spawn } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll } from "vitest";

const dist = resolve(process.env.BRAINFOLD_DIST ?? "dist");
export const cliFile = join(dist, "cli.js");

interface Ended {
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

interface SpawnOptions {
  cwd?: string;
  /** Added to this process's variables. */
  env?: Record<string, string>;
  /** Receives the process, for tests that interrupt it. */
  onSpawn?: (child: ChildProcess) => void;
}

/** Runs a program to its end. A failure is a status, not a rejection. */
export function execute(program: string, args: string[], { cwd, env, onSpawn }: SpawnOptions = {}): Promise<Ended> {
  const child = spawn(program, args, { cwd, env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const)
    child[stream].setEncoding("utf8").on("data", (text) => {
      printed[stream] += text;
    });
  onSpawn?.(child);
  return new Promise((done, fail) => {
    child.on("error", fail).on("close", (status, signal) => done({ status, signal, ...printed }));
  });
}

/** Runs the built command line. */
export const brainfold = (args: string[], options?: SpawnOptions): Promise<Ended> =>
  execute(process.execPath, [cliFile, ...args], options);

/** The built library, which has real threads. Unbuilt sources run everything on the calling thread. */
export const library = (): Promise<typeof import("../../src/index.ts")> =>
  import(/* @vite-ignore */ pathToFileURL(join(dist, "index.js")).href);

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** A new empty folder, removed after the tests of the file. */
export function temporaryFolder(): string {
  folders.push(realpathSync(mkdtempSync(join(tmpdir(), "brainfold-test-"))));
  return folders[folders.length - 1];
}
