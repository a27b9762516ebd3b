// Calls one function of the built library, in a process of its own so that a time limit can end it. A long permutation
// test is stopped, and its remaining time extrapolated.
import { availableParallelism } from "node:os";

const SAMPLED_SECONDS = 1.2;

const [library, call] = process.argv.slice(2);
const brainfold = await import(library);
const now = () => performance.now() / 1000;

/** Seconds for each permutation in the later half of the sample, by when the engine has optimised the code. */
function paceOf(marks) {
  const [first, last] = [marks[0], marks.at(-1)];
  const length = last.at - first.at;
  const middle = marks.find(({ at }) => at - first.at > 0.4 * length);
  const from = last.at - middle.at > 0.3 * length ? middle : first;
  return (last.at - from.at) / (last.done - from.done);
}

async function time(name, inputs, options) {
  const [start, marks, stop] = [now(), [], new AbortController()];
  function onProgress({ stage, done, total }) {
    // Only after whole rounds is no thread in the middle of a slow permutation.
    if (!/permut/i.test(stage) || done % availableParallelism() !== 0) return;
    marks.push({ at: now(), done });
    if (now() - marks[0].at < SAMPLED_SECONDS || done === marks[0].done) return;
    const left = (total - done) * paceOf(marks);
    if (left > SAMPLED_SECONDS) stop.abort({ seconds: now() - start + left, extrapolated: true });
  }
  try {
    const result = await brainfold[name](...inputs, { ...options, onProgress, signal: stop.signal });
    return { seconds: now() - start, expected: result?.analyses?.[0]?.expected_seconds };
  } catch (error) {
    if (!stop.signal.aborted) throw error;
    return stop.signal.reason;
  }
}

console.log(JSON.stringify(await time(...JSON.parse(call))));
