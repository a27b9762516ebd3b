import { expect, test } from "vitest";
import { expectClose } from "../../../test/support/reference.ts";
import { asShares, settleShares } from "./shares.ts";

/** Each round goes a tenth of the way to the target, in the logarithms. */
function creepTo(target) {
  const update = (shares) => {
    update.rounds++;
    return asShares(shares.map((share, k) => share ** 0.9 * target[k] ** 0.1));
  };
  return Object.assign(update, { rounds: 0 });
}

test("a creeping update reaches its fixed point in a few rounds", () => {
  const target = [0.7, 0.25, 0.05];
  const update = creepTo(target);
  expectClose(settleShares(asShares([1, 1, 1]), update), target, 0.01);
  expect(update.rounds).toBeLessThan(7);
});

test("a part without weight keeps no share", () => {
  const shares = settleShares(asShares([1, 1, 1]), creepTo([0.8, 0.2, 0]));
  expectClose(shares, [0.8, 0.2, 0], 0.01);
  expect(shares[2]).toBe(0);
});
