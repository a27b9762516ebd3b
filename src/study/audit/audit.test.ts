import { describe, expect, test } from "vitest";
import { range } from "../../../test/support/plan.ts";
import { loadOptions } from "../../../test/support/study.ts";
import { stream } from "../../numeric/random.ts";
import { InputError } from "../../problems.ts";
import { loadStudy } from "../load.ts";
import { readStudy } from "../read.ts";
import { findMissingCodes } from "./missing-codes.ts";

/** Simulated people, sorted by class, with noise in `roi0`, `roi1` and so on. */
function simulatePeople(peopleCount = 60, columnCount = 8) {
  const random = stream(1, "audit");
  return range(peopleCount, (index) => ({
    participant_id: `sub-${100 + ((index * 37) % 401)}`,
    group: index < peopleCount / 2 ? "control" : "patient",
    ...Object.fromEntries(range(columnCount, (k) => [`roi${k}`, Number((10 + random.normal()).toFixed(3))])),
  }));
}

const addColumns = (samples, getColumns) => samples.map((row, index) => ({ ...row, ...getColumns(row, index) }));
const mapFeatures = (row, change) =>
  Object.fromEntries(
    Object.entries(row).map(([name, value]) => [name, name.startsWith("roi") ? change(value) : value]),
  );

async function load(samples, keys = {}) {
  const study = { samples, target: "group", sources: { brain: { columns: "roi*" } }, ...keys };
  return loadStudy(await readStudy(study), loadOptions);
}

/** Each problem as "code: message remedy". */
const listProblems = (samples, keys) =>
  load(samples, keys).then(
    () => [],
    (error) => {
      if (!(error instanceof InputError)) throw error;
      return error.problems.map(({ code, message, remedy }) => `${code}: ${message} ${remedy}`);
    },
  );

const expectProblem = async (pattern, samples, keys) =>
  expect(await listProblems(samples, keys)).toEqual([expect.stringMatching(pattern)]);

const expectNoProblem = async (samples, keys) => expect(await listProblems(samples, keys)).toEqual([]);

describe("recodings of the target", () => {
  const people = simulatePeople(100);
  const isPatient = ({ group }) => group === "patient";

  test.each([
    ["numeric subtypes", (row, index) => (isPatient(row) ? 1 + (index % 3) : 0)],
    ["subtypes with a few miscoded rows", (row, index) => (isPatient(row) && index % 17 ? 1 + (index % 3) : 0)],
    ["text", (row) => (isPatient(row) ? "yes" : "no")],
    ["the score whose cut-off defines the classes", (_, index) => 8 + index / 7],
  ])("%s is refused, unless it is allowed", async (_, recode) => {
    const samples = addColumns(people, (row, index) => ({ roi_leak: recode(row, index) }));
    await expectProblem(/^perfect-predictor: .*"roi_leak".*exclude: \[roi_leak\]/, samples);
    const { notes } = await load(samples, { allow: "perfect-predictor" });
    expect(notes.join()).toContain("roi_leak");
  });

  test.each([
    [
      "a dose that is 0 in controls and a few patients",
      (row, index) => (isPatient(row) && index % 10 ? 50 + index * index : 0),
    ],
    ["a copy that is often unknown", (row, index) => (index % 4 ? row.group : "other")],
    [
      "scan numbers that start anew for patients",
      (row, index) => (isPatient(row) ? 2000 : 1000) + ((index * 37) % 211),
    ],
  ])("%s is refused", async (_, recode) => {
    await expectProblem(
      /^perfect-predictor: .*"roi_leak"/,
      addColumns(people, (row, index) => ({ roi_leak: recode(row, index) })),
    );
  });

  test.each([
    ["three classes", (index) => "ABC"[index % 3], (index, k) => index % 3 === k],
    [
      "the subtypes of one class",
      (index) => (index < 46 ? "control" : "patient"),
      (index, k) => index >= 46 && index % 3 === k,
    ],
  ])("the indicators of %s are refused", async (_, getClass, isMarked) => {
    const samples = addColumns(people, (_row, index) => ({
      group: getClass(index),
      ...Object.fromEntries(range(3, (k) => [`roi_dx${k}`, Number(isMarked(index, k))])),
    }));
    expect(await listProblems(samples)).toEqual(range(3, () => expect.stringMatching(/^perfect-predictor: .*"roi_dx/)));
  });

  test("a defining score is refused in spite of two mislabelled rows", async () => {
    const getScore = (index) => 8 + ({ 140: 160, 160: 140 }[index] ?? index) / 7;
    const samples = addColumns(simulatePeople(300), (_, index) => ({ roi_leak: getScore(index) }));
    await expectProblem(/^perfect-predictor: .*"roi_leak".*cut-off/, samples);
  });

  test("a measurement that separates the classes with a gap is a feature", async () => {
    await expectNoProblem(addColumns(people, (row) => ({ roi0: row.roi0 + 8 * Number(isPatient(row)) })));
  });

  test("among thousands of binary columns, a small study's chance matches are features", async () => {
    const random = stream(2, "binary");
    const samples = simulatePeople(12, 0);
    const matrix = samples.map(() => range(5000, () => random.below(2)));
    const isMatch = (column) => matrix.every((row, index) => row[column] === (matrix[0][column] ^ Number(index >= 6)));
    expect(range(5000).some(isMatch)).toBe(true);
    await expectNoProblem(samples, { sources: { brain: { matrix } } });
  });

  test.each([
    ["other units, rounded", (age) => Math.round(12 * age)],
    ["other units, with mistyped cells", (age) => (age > 16 ? 0 : 12 * age)],
    ["a logarithm", (age) => Math.log(age - 5)],
    ["numbered ranges", (age) => Math.floor(age / 2)],
    ["named ranges", (age) => (age < 10 ? "child" : "adolescent")],
  ])("a continuous target in %s is refused", async (_, recode) => {
    const samples = addColumns(people, (row) => ({ age: 3 * row.roi7 - 20, roi7: recode(3 * row.roi7 - 20) }));
    await expectProblem(/^perfect-predictor: .*"roi7"/, samples, { target: "age" });
  });
});

describe("row counters", () => {
  const people = simulatePeople();

  test.each([
    ["after deleted rows", (index) => 1 + index + Math.floor(index / 2)],
    ["restarted in a second table", (index) => index % 40],
    ["of a table that was sorted again", (index) => (index * 7) % 60],
  ])("a counter %s is refused", async (_, count) => {
    await expectProblem(
      /^row-counter: .*"roi_x"/,
      addColumns(people, (_row, index) => ({ roi_x: count(index) })),
    );
  });

  test("a dose that counts up within each person is a feature", async () => {
    const samples = addColumns(people, (_, index) => ({
      participant_id: `p${Math.floor(index / 15)}`,
      roi_x: 1 + (index % 15),
    }));
    expect((await load(samples)).plan.sources[0].features.columns).toBe(9);
  });

  test("the table's own row number is left out of a wildcard, and refused by name", async () => {
    const samples = addColumns(people, (_row, index) => ({ roi_x: index }));
    expect((await load(samples)).plan.sources[0].features.columns).toBe(8);
    await expectProblem(/^row-counter: .*"roi_x"/, samples, { sources: { brain: { columns: ["roi0", "roi_x"] } } });
  });

  test("a table of ranks keeps its columns", async () => {
    const samples = addColumns(people, (_, index) =>
      Object.fromEntries([7, 11, 13, 17, 19].map((step, k) => [`roi${k}`, 1 + ((index * step + 10 * k) % 60)])),
    );
    expect((await load(samples)).plan.sources[0].features.columns).toBe(8);
  });
});

describe("people", () => {
  const people = simulatePeople(30);
  const otherScans = simulatePeople(60).slice(30);
  const repeat = (rename) => [
    ...addColumns(people, ({ participant_id }) => ({
      person: participant_id,
      participant_id: rename(participant_id, 1),
    })),
    ...addColumns(otherScans, (_, index) => {
      const { participant_id, group } = people[index];
      return { person: participant_id, participant_id: rename(participant_id, 2), group };
    }),
  ];

  test.each(["_ses-", "_MR", "_v", ".tp", "-visit"])("ids that end in %s1 and 2 must be grouped", async (suffix) => {
    const samples = repeat((id, session) => `${id}${suffix}${session}`);
    await expectProblem(/^session-suffix: .*group_by/, samples);
    await expectNoProblem(samples, { validation: { group_by: "person" } });
  });

  test.each([
    (id, session) => `${id}_ses-${session}_T1w`,
    (id, session) => `${id}_ses-${session}.long.${id}`,
    (id, session) => `${id}_20${18 + session}0101`,
  ])("a session is found inside an id, and as a date (%#)", async (rename) => {
    await expectProblem(/^session-suffix: /, repeat(rename));
  });

  test("ids that restart in each class are found by their ages, and ageing is not", async () => {
    const withAges = (getAge) =>
      addColumns(
        repeat((id) => id),
        (_, index) => ({ group: index < 30 ? "control" : "patient", age: getAge(index) }),
      );
    await expectProblem(
      /^inconsistent-person: "age" differs by years/,
      withAges((index) => 30 + ((index * 5) % 13)),
    );
    await expectNoProblem(withAges((index) => 30 + (index % 30) + (index < 30 ? 0 : 5)));
  });

  test("ids that restart in each group are refused", async () => {
    const samples = addColumns(
      repeat((id) => id),
      (_, index) => ({ sex: "FM"[index % 7 < 3 ? 0 : 1] }),
    );
    await expectProblem(/^inconsistent-person: "sex" differs/, samples);
  });

  test("a placeholder id is refused, and its rows are left out once it is excluded", async () => {
    const samples = addColumns(people, (_, index) => (index % 10 ? {} : { participant_id: "no_filename" }));
    await expectProblem(/^inconsistent-person: .*exclude_subjects: \["no_filename"\]/, samples);
    expect((await load(samples, { exclude_subjects: "no_filename" })).tableRows).toHaveLength(27);
  });

  test("classes coded 1 and 2 need `positive`, and those coded 0 and 1 do not", async () => {
    const recode = (first) => addColumns(people, ({ group }) => ({ group: first + Number(group === "patient") }));
    await expectProblem(/^ambiguous-positive: /, recode(1));
    expect((await load(recode(1), { positive: 1 })).plan.target.levels).toEqual(["2", "1"]);
    expect((await load(recode(0))).plan.target.levels).toEqual(["0", "1"]);
  });
});

describe("duplicates", () => {
  const random = stream(3, "noise");

  test.each([
    ["an exact copy", 60, 12, (value) => value],
    ["a copy with fewer decimals", 60, 30, (value) => Number(value.toFixed(1))],
    ["a rescan", 60, 100, (value) => value + 0.25 * random.normal()],
    ["a copy in a large study", 400, 30, (value) => Number(value.toFixed(2))],
  ])("%s under another id is refused by name", async (_, peopleCount, columnCount, change) => {
    const people = simulatePeople(peopleCount, columnCount);
    const samples = [...people, { ...mapFeatures(people[0], change), participant_id: "sub-999" }];
    await expectProblem(/^duplicate-samples: .*: sub-100 and sub-999\./, samples);
    const grouped = addColumns(samples, (_row, index) => ({ person: index % peopleCount }));
    await expectNoProblem(grouped, { validation: { group_by: "person" } });
  });
});

test("six copies of everyone are refused", async () => {
  const copies = range(6, (copy) =>
    addColumns(simulatePeople(20, 40), (_, index) => ({ participant_id: `p${100 * copy + index}` })),
  );
  await expectProblem(/^duplicate-samples: /, copies.flat());
});

describe("impossible values", () => {
  const people = simulatePeople();

  test.each([
    [[0, 1, 0, 1, -9999], [-9999]],
    [[21, 30, 25, 99, 99], [99]],
    [[0, 1, 1, 0, 9, 9], [9]],
    [[0.5, 31.2, 12, -1, -1, -1], [-1]],
    [[0, 5, 40, ...Array(9).fill(-4)], [-4]],
    [[0, 1, 2, -9, -9], [-9]],
    [[0, 3, 7, -8, ...[-1, -2, -3, -4, -5, -6].flatMap((value) => Array(40).fill(value))], []],
    [[0, 3, 7, 12, -3, -3], []],
    [[-1, 0, 1, -1], []],
    [[-9, -4, -2, 0, 3, 12], []],
    [[70, 88, 88, 99, 99, 130], []],
    [[97, 98, 98, 99, 99, 96, 96], []],
    [[0, 2, 5, 9, 9], []],
  ])("the missing-value codes of %j are %j", (values, expected) => {
    const padded = Float64Array.of(...values, ...Array(20).fill(values.find((value) => value >= 0)));
    expect(findMissingCodes(padded).map(({ code }) => code)).toEqual(expected);
  });

  test("a few rows do not make a score of 9 a code", () => {
    expect(findMissingCodes(Float64Array.of(2, 3, 9, 9, 3))).toEqual([]);
  });

  test.each([{}, { task: "classification" }])("a code in the target is refused under %j", async (keys) => {
    const samples = addColumns(people, (_, index) => ({ group: index % 20 ? index % 2 : -9999 }));
    await expectProblem(/^missing-value-code: -9999 .*missing_values: \[-9999\]/, samples, keys);
    const { plan } = await load(samples, { ...keys, missing_values: -9999 });
    expect([plan.task, plan.target.values.length]).toEqual(["classification", 57]);
  });

  test.each([1000, 0.001])("a row that is multiplied by %d is refused by name", async (factor) => {
    const samples = people.with(
      0,
      mapFeatures(people[0], (value) => value * factor),
    );
    await expectProblem(/^extreme-values: The values of sub-100 are about [\d,]+ times (larger|smaller)/, samples);
  });

  test("a code of one column leaves the same value of another", async () => {
    const samples = addColumns(people, (_, index) => ({ roi0: index % 10 ? index % 2 : 9, roi1: 5 + (index % 7) }));
    await expectProblem(/missing_values: \[\{ "roi0": 9 \}\]/, samples);
    expect((await load(samples, { missing_values: { roi0: 9 } })).facts.brain.imputedValues).toBe(6);
  });

  test("an IQ of 0, ages in months and a row of zeros are refused", async () => {
    const withConfound = (name, getValue) => [
      addColumns(people, (_, index) => ({ [name]: getValue(index) })),
      { confounds: name },
    ];
    await expectProblem(
      /^missing-value-code: 0 /,
      ...withConfound("fiq", (index) => (index % 10 ? 80 + (index % 41) : 0)),
    );
    await expectProblem(
      /^extreme-values: .*"age"/,
      ...withConfound("age", (index) => (12 + (index % 23)) * (index % 6 ? 1 : 12)),
    );
    await expectProblem(
      /^extreme-values: The values of sub-100 /,
      people.with(
        0,
        mapFeatures(people[0], () => 0),
      ),
    );
  });

  test("a column in which one site has other units is refused", async () => {
    const samples = addColumns(people, ({ roi3 }, index) => ({ roi3: index % 4 ? roi3 : 1000 * roi3 }));
    await expectProblem(/^extreme-values: .*"roi3" \(15 values/, samples);
  });
});

describe("images", () => {
  const grid = { shape: [12, 12, 12], affine: range(4, (i) => range(4, (j) => Number(i === j))) };
  const samples = simulatePeople(30, 0);
  const random = stream(4, "images");
  const createVolume = (getValue) => ({ grid, data: new Float32Array(12 ** 3).map((_, voxel) => getValue(voxel)) });
  const volumes = samples.map(() => createVolume(() => 5 + random.normal()));
  const replaceFirst = (getValue) => ({ sources: { brain: { volumes: volumes.with(0, createVolume(getValue)) } } });
  const [first, second] = volumes.map(({ data }) => data);

  test.each([
    ["one extreme voxel", (voxel) => (voxel === 777 ? 1e4 : first[voxel])],
    ["another scale", (voxel) => 255 * first[voxel]],
    ["a smaller scale", (voxel) => first[voxel] / 255],
    ["a shift", (voxel) => first[voxel] - 15],
  ])("an image with %s is refused by name", async (_, getValue) => {
    await expectProblem(/^extreme-values: .* of sub-100 /, samples, replaceFirst(getValue));
  });

  test("a voxel that is on another scale in everyone is refused, unless the features are standardised", async () => {
    const scaled = volumes.map(({ data }) => createVolume((voxel) => (voxel === 777 ? 3000 : 1) * data[voxel]));
    const sources = { brain: { volumes: scaled } };
    await expectProblem(/^extreme-values: A few voxels/, samples, { sources });
    await expectNoProblem(samples, { sources, scale: "z-score" });
  });

  test("an image that was exported again as integers is a duplicate", async () => {
    const keys = replaceFirst((voxel) => Math.round(25 * second[voxel]) / 25);
    await expectProblem(/^duplicate-samples: .*sub-100 and sub-137/, samples, keys);
  });

  describe("binary maps", () => {
    // Person k has the voxels from 10k to 10k + 14, and the last two have none.
    const lesions = samples.map((_, k) =>
      createVolume((voxel) => Number(k < 28 && voxel >= 10 * k && voxel < 10 * k + 15)),
    );

    test("without a mask, the voxels of at least two people are used, and zero is a value", async () => {
      const [{ layout, features, hasMissingValues }] = (
        await load(samples, { sources: { brain: { volumes: lesions } } })
      ).plan.sources;
      expect([...layout.parts[0].voxels]).toEqual(range(27, (k) => range(5, (j) => 10 * (k + 1) + j)).flat());
      expect([...features.held[1].subarray(0, 11)]).toEqual([...Array(10).fill(1), 0]);
      expect(hasMissingValues).toBe(false);
    });

    test("a background of NaN is one of zeros", async () => {
      const withNaN = lesions.with(
        0,
        createVolume((voxel) => lesions[0].data[voxel] || Number.NaN),
      );
      const loadRows = async (volumes) =>
        (await load(samples, { sources: { brain: { volumes } } })).plan.sources[0].features.held;
      expect(await loadRows(withNaN)).toEqual(await loadRows(lesions));
    });

    test("maps that are empty within the mask are neither blank nor duplicates", async () => {
      const mask = createVolume((voxel) => Number(voxel < 30 || voxel > 1000));
      await expectNoProblem(samples, { sources: { brain: { volumes: lesions, mask } } });
    });
  });
});
