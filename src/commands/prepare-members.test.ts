import { expect, test } from "vitest";
import { storeOf } from "../io/feature-store.ts";
import { InputError } from "../problems.ts";
import { prepareMembers } from "./prepare-members.ts";

/** Each member holds 400 bytes of features. */
async function prepared(values, featureBytes) {
  const reads = [];
  const members = await Array.fromAsync(
    prepareMembers(values, { featureBytes }, async (value, options) => {
      if (value.startsWith("bad")) throw new InputError({ code: "bad", message: `${value} is empty` });
      reads.push(`${value} ${options.featureBytes}`);
      return { value, loaded: { plan: { sources: [{ features: storeOf([new Float32Array(100)]) }] } } };
    }),
  );
  return { reads, order: members.map(([k, { value }]) => `${k}${value}`).join() };
}

test("members that fit in half of the memory are read once, and only the others twice", async () => {
  expect(await prepared(["a", "b", "c"], 2400)).toEqual({ reads: ["a 2400", "b 2000", "c 1600"], order: "0a,1b,2c" });
  expect(await prepared(["a", "b", "c"], 1000)).toEqual({
    reads: ["a 1000", "b 600", "c 600", "b 1000", "c 1000"],
    order: "0a,1b,2c",
  });
});

test("the problems of all members come together, each with its value", async () => {
  await expect(prepared(["a", "bad1", "bad2"], 2400)).rejects.toThrow(
    'For "bad1": bad1 is empty\nFor "bad2": bad2 is empty',
  );
});
