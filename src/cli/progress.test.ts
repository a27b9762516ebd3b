import { expect, test } from "vitest";
import { ProgressDisplay } from "./progress.ts";

function displayOn(screen) {
  const written = [];
  let time = 0;
  const display = new ProgressDisplay({ ...screen, write: (text) => written.push(text) }, () => time);
  const at = (seconds, done, total, stage = "Permutations") => {
    time = 1000 * seconds;
    display.update({ stage, done, total });
  };
  return { written, display, at };
}

test("the time left follows the present rate, not the rush of replayed checkpoints", () => {
  const { written, at } = displayOn({ isTTY: true, columns: 80 });
  for (let done = 0; done <= 500; done++) at(0, done, 1000);
  for (let second = 1; second <= 20; second++) at(second, 500 + second, 1000);
  expect(written.at(-1)).toContain("520/1000, 8 min left");
});

test("the bar fits the terminal, and makes way for a note", () => {
  const { written, display, at } = displayOn({ isTTY: true, columns: 40 });
  at(0, 1, 2, `a\n${"long ".repeat(30)}`);
  display.print("Note");
  expect(written.map((text) => text.replace("\r\u001b[K", "|"))).toEqual([
    "|██████████░░░░░░░░░░ 1/2  a long long l",
    "|",
    "Note\n",
  ]);
});

test("a log gets nothing from a quick run, and few plain lines from an hour's", () => {
  const { written, at } = displayOn({});
  for (let second = 0; second < 5; second++) at(second, second, 3600);
  expect(written).toEqual([]);
  for (let second = 5; second <= 3600; second++) at(second, second, 3600);
  expect(written.length).toBeLessThan(15);
  expect(written[1]).toBe("Permutations: 10/3600, 1 h 0 min left\n");
});

test("of several analyses, those that have ended tell how long the rest will take", () => {
  const lines = [];
  let time = 0;
  const display = new ProgressDisplay({ write: (text) => lines.push(text) }, () => time);
  for (const done of [0, 1]) {
    display.update({ stage: `Permutations (p${done})`, done: 0, total: 100, analyses: { done, total: 4 } });
    time += 10_000;
  }
  expect(lines).toEqual(["Permutations (p1): 0/100; analysis 2/4, 30 s left in all\n"]);
});
