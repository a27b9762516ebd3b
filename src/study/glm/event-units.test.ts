import { expect, test } from "vitest";
import { findDurationMismatch, findOnsetMismatch } from "./event-units.ts";

/** A 2 s event every 10 s of a run of 400 s. */
const EVENTS = Array.from({ length: 38 }, (_, index) => ({ condition: "a", onset: 10 * (index + 1), duration: 2 }));
const createTiming = (tr) => ({ tr, scans: Math.round(400 / tr), sliceTimeRef: 0 });

test.each([0.5, 0.72, 1.5, 2, 3])("at a TR of %s s, onsets in seconds fit the run and onsets in scans do not", (tr) => {
  const inScans = EVENTS.map((event) => ({ ...event, onset: event.onset / tr }));
  expect(findOnsetMismatch(EVENTS, [], createTiming(tr))).toBeUndefined();
  expect(findOnsetMismatch(inScans, [], createTiming(tr))).toMatch(/onset/);
});

test("durations in milliseconds do not fit, even where each is shorter than the run", () => {
  const events = EVENTS.map((event) => ({ ...event, duration: 200 }));
  expect(findDurationMismatch(events, undefined, createTiming(2))).toMatch(/durations of "a"/);
});

test("long blocks with early onsets fit, and so does a run that was stopped early", () => {
  const blocks = [0, 150].map((onset) => ({ condition: "a", onset, duration: 200 }));
  expect(findOnsetMismatch(blocks, [], createTiming(2))).toBeUndefined();
  expect(findOnsetMismatch(EVENTS, [], { ...createTiming(2), scans: 140 })).toBeUndefined();
});

const createEvents = (duration, conditionCount = 2) =>
  EVENTS.map((event, index) => ({ ...event, duration, condition: `c${index % conditionCount}` }));
const createBlock = (onset, duration) => ({ condition: "block", onset, duration });

test("a task fits where unmodelled rows continue it to the end of the run", () => {
  const [task, nullTrials] = [EVENTS.slice(0, 12), EVENTS.slice(12)];
  expect(findOnsetMismatch(task, [], createTiming(2))).toBe("The last onset is 120");
  expect(findOnsetMismatch(task, nullTrials, createTiming(2))).toBeUndefined();
  expect(findOnsetMismatch(task, [createBlock(125, 275)], createTiming(2))).toBeUndefined();
});

test.each([
  ["impulses", createEvents(0)],
  ["events of 1 ms", createEvents(0.001)],
  ["contiguous single trials", createEvents(10, 38)],
  ["one block that outlasts the run", [createBlock(100, 400)]],
  ["two overlapping blocks", [createBlock(0, 200), createBlock(150, 200)]],
  ["events within blocks", [...EVENTS, createBlock(5, 190), createBlock(205, 190)]],
  ["impulses within blocks", [...createEvents(0), createBlock(5, 190), createBlock(205, 190)]],
  [
    "blocks with three modulators",
    [..."abcd"].flatMap((condition) => createEvents(10).map((e) => ({ ...e, condition }))),
  ],
])("the durations of %s fit as seconds", (_, events) => {
  expect(findDurationMismatch(events, undefined, createTiming(2))).toBeUndefined();
});

test.each([33, 100, 500])("single trials of %s ms do not fit as seconds", (duration) => {
  expect(findDurationMismatch(createEvents(duration, 38), undefined, createTiming(2))).toMatch(/last/);
});

test("durations read as milliseconds are in doubt only where they also fit as seconds", () => {
  const findMismatch = (events) => findDurationMismatch(events, "milliseconds", createTiming(2));
  for (const duration of [0, 0.033, 0.5, 8]) expect(findMismatch(createEvents(duration))).toBeUndefined();
  expect(findMismatch([createBlock(60, 240)])).toBeUndefined();
  expect(findMismatch(createEvents(0.002))).toMatch(/is 2 ms/);
  expect(findMismatch([createBlock(60, 0.24)])).toMatch(/is 240 ms/);
});
