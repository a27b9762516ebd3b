import { describe, expect, test } from "vitest";
import { categorical, numeric, range } from "../../test/support/plan.ts";
import { stream } from "../numeric/random.ts";
import { mean, pick } from "../numeric/vector.ts";
import { correlation } from "../stats/descriptive.ts";
import { describeDependence } from "./dependence.ts";
import { listGroups } from "./partitions.ts";
import { createPermutationScheme } from "./permutation-scheme.ts";

/** Each character is one sample's value. */
const parseColumn = (name, text) => categorical(name, [...text.replaceAll(" ", "")]);

function createScheme(target, columns = {}) {
  const subject = categorical("id", range(target.values.length));
  const design = { subject, groupBy: [], leftOut: [], strata: [], confounds: [], fixedSamples: [], ...columns };
  return createPermutationScheme(target, describeDependence(target, design), 1);
}

const drawLabels = (target, scheme, count) => range(count, (k) => pick(target.values, scheme.draw(stream(1, k))));

/** Every labelling that many draws reach, after checking that they are the counted ones and equally likely. */
function listLabellings(text, columns) {
  const target = parseColumn("y", text);
  const scheme = createScheme(target, columns);
  const drawCount = 200 * scheme.labellingCount;
  const groups = Map.groupBy(drawLabels(target, scheme, drawCount), (labels) => labels.join(""));
  expect(groups.size).toBe(scheme.labellingCount);
  for (const { length } of groups.values()) expect(Math.abs(length - 200)).toBeLessThan(4.5 * Math.sqrt(200));
  return [...groups.keys()].sort();
}

describe("multi-level exchangeability", () => {
  test("one converter does not stop the other people from moving, whatever their number of visits", () => {
    const subject = parseColumn("id", "aa b ccc dd");
    expect(listLabellings("01 1 000 00", { subject })).toEqual(
      ["01", "10"].flatMap((converter) => ["000011", "011100", "100000"].map((others) => converter + others)),
    );
  });

  test("families of one size move whole, and their members move inside them", () => {
    const labellings = listLabellings("01 23 4 5", { groupBy: [parseColumn("family", "aa bb c d")] });
    // 2 orders of the pairs × 2 × 2 inside them × 2 orders of the single people.
    expect(labellings).toHaveLength(16);
    expect(labellings).toContain("320154");
    expect(labellings).not.toContain("021345");
  });

  test("a categorical confound that varies within families does not stop their members from moving", () => {
    const groupBy = [parseColumn("family", "aa bb cc dd")];
    const scheme = createScheme(parseColumn("y", "01 01 10 10"), {
      groupBy,
      confounds: [parseColumn("sex", "fm fm fm fm")],
    });
    // Two orders inside each of four families. As a stratum, sex would leave 4 choose 2.
    expect(scheme.labellingCount).toBe(16);
    expect(scheme.description).toContain("conditionally on sex");
  });

  test("whole people move only between those whose runs match, and labels stay in their run", () => {
    const [subject, run] = [parseColumn("id", "aa bb cc"), parseColumn("run", "12 12 13")];
    expect(listLabellings("01 10 01", { subject, leftOut: [run] })).toEqual(["011001", "100101"]);
  });

  test("a stimulus that everyone sees keeps one label", () => {
    const [subject, stimulus] = [parseColumn("id", "aaaa bbbb"), parseColumn("stimulus", "wxyz wxyz")];
    const labellings = listLabellings("0011 0011", { subject, leftOut: [stimulus] });
    expect(labellings).toEqual(["0011", "0101", "0110", "1001", "1010", "1100"].map((labels) => labels + labels));
  });

  test("a sample with an imputed confound keeps its label", () => {
    expect(listLabellings("0011", { fixedSamples: [0] })).toEqual(["0011", "0101", "0110"]);
  });
});

describe("blocks", () => {
  const listBlockLengths = (text, columns) => {
    const target = parseColumn("y", text);
    const subject = categorical(
      "id",
      range(target.values.length, () => "only"),
    );
    const { blocks, samplingUnit } = describeDependence(target, {
      subject,
      groupBy: [],
      leftOut: [],
      strata: [],
      ...columns,
    });
    expect(listGroups(samplingUnit)).toHaveLength(blocks ? listGroups(blocks).length : target.values.length);
    return blocks && listGroups(blocks).map(({ length }) => length);
  };

  test("adjacent blocks of one label are told apart, and a censored volume splits none", () => {
    expect(listBlockLengths("0000 1111 1111 000 1111 0000 1111")).toEqual([4, 4, 4, 3, 4, 4, 4]);
  });

  test("a block ends with its run", () => {
    expect(listBlockLengths("00 111 111 00", { leftOut: [parseColumn("run", "11111 22222")] })).toEqual([2, 3, 3, 2]);
  });

  test("randomised trials, and `block_by: false`, give none", () => {
    expect(listBlockLengths("0110100011010010")).toBeUndefined();
    expect(listBlockLengths("0000 1111 0000 1111", { blockBy: false })).toBeUndefined();
  });

  test("`block_by` finds blocks in a table of any order", () => {
    expect(listBlockLengths("01010101", { blockBy: parseColumn("block", "abababcd") })).toEqual([3, 3, 1, 1]);
  });
});

describe("conditional permutation", () => {
  const random = stream(1, "confounds");
  const confounds = ["a", "b", "c", "age"].map((name) =>
    numeric(
      name,
      range(200, () => random.normal()),
    ),
  );
  const age = confounds[3].values;
  const liability = age.map((value, i) => value + 0.5 * value ** 2 + 0.5 * confounds[0].values[i] + random.normal());
  const targets = {
    continuous: numeric("y", liability),
    binary: categorical(
      "y",
      [...liability].map((value) => value > 0.5),
    ),
    "three-class": categorical(
      "y",
      [...liability].map((value) => Number(value > 0) + Number(value > 1.5)),
    ),
  };

  test.each(Object.keys(targets))("keeps a %s target's association with every confound, and with a curve", (kind) => {
    const target = targets[kind];
    const draws = drawLabels(target, createScheme(target, { confounds }), 100);
    for (const values of [...confounds.map((column) => column.values), age.map((value) => value ** 2)]) {
      const permuted = mean(draws.map((labels) => correlation(labels, values)));
      // One standard error of a correlation of 200 people.
      expect(Math.abs(permuted - correlation(target.values, values))).toBeLessThan(0.07);
    }
    const noise = liability.map((value, i) => value - age[i] - 0.5 * age[i] ** 2 - 0.5 * confounds[0].values[i]);
    expect(correlation(target.values, noise)).toBeGreaterThan(0.4);
    expect(Math.abs(mean(draws.map((labels) => correlation(labels, noise))))).toBeLessThan(0.15);
  });

  test("does not depend on the order or the units of the confounds", () => {
    const changed = confounds
      .map(({ name, values }) =>
        numeric(
          name,
          values.map((value) => 1000 * value + 7),
        ),
      )
      .reverse();
    const [first, second] = [confounds, changed].map((columns) =>
      drawLabels(targets.binary, createScheme(targets.binary, { confounds: columns }), 3),
    );
    expect(second).toEqual(first);
  });
});
