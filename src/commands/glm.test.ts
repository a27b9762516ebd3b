import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../test/support/cli.ts";
import { outputsOf } from "../../test/support/small-study.ts";
import { eventRegressor } from "../fmri/design.ts";
import { readVolume } from "../io/nifti/read.ts";
import { encodeNifti } from "../io/nifti/write.ts";
import { readTable } from "../io/table/read.ts";
import { stream } from "../numeric/random.ts";
import { glm } from "./glm.ts";

const grid = {
  shape: [2, 2, 1],
  affine: [
    [3, 0, 0, 0],
    [0, 3, 0, 0],
    [0, 0, 3, 0],
    [0, 0, 0, 1],
  ],
};
const EVENTS = [0, 22, 41, 65, 88, 110].map((onset, i) => ({ onset, duration: 6, condition: "ab"[i % 2] }));
const eventsTable = (events) =>
  `onset\tduration\ttrial_type\n${events.map((e) => `${e.onset}\t${e.duration}\t${e.condition}\n`).join("")}`;

/** A simulated int16 run near the type's limit: `a` raises the signal by 2%, and any other condition by 1%. */
async function bold({
  events = EVENTS,
  step = 2,
  unit = 8,
  sliceTimeRef = 0,
  toffset = 0,
  edit = (data) => data,
} = {}) {
  const doubled = [...events, ...events.filter(({ condition }) => condition === "a")];
  const { values } = eventRegressor("", doubled, { scans: 80, tr: 2, sliceTimeRef });
  const random = stream(1, "noise");
  const data = Int16Array.from({ length: 320 }, (_, i) => 30000 + 300 * values[i >> 2] + 2 * random.normal());
  const header = gunzipSync(await encodeNifti({ grid, data: new Float32Array(320), timeStep: step })).subarray(0, 352);
  header.writeInt16LE(4, 70);
  header.writeInt16LE(16, 72);
  header.writeFloatLE(toffset, 136);
  header[123] = 2 | unit;
  return Buffer.concat([header, Buffer.from(edit(data).buffer)]);
}

function confounds(shift = 0.01) {
  const random = stream(1, "motion");
  const row = (t) => [(t % 2) * shift, 0, 0, 0, 0, 0, t ? random.normal() : "n/a", Number(t === 0)].join("\t");
  const header = "trans_x trans_y trans_z rot_x rot_y rot_z dvars non_steady_state_outlier00".replaceAll(" ", "\t");
  return [header, ...Array.from({ length: 80 }, (_, t) => row(t))].join("\n");
}

async function fitted(settings = {}, files = {}, folder = temporaryFolder()) {
  const patterns = settings.bids ? {} : { samples: "runs.tsv", bold: "{run}.nii", events: "{run}.tsv" };
  const all = {
    "glm.yaml": JSON.stringify({ ...patterns, ...settings }),
    "runs.tsv": "participant_id\trun\tgroup\ns\t1\tpatient\n",
    "1.nii": await bold(),
    "1.tsv": eventsTable(EVENTS),
    ...files,
  };
  for (const [path, contents] of Object.entries(all)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents);
  }
  const { samples, notes } = await glm(join(folder, "glm.yaml"));
  const out = dirname(samples);
  const table = await readTable(samples);
  const volumes = await Promise.all(table.text("image").map((image) => readVolume(join(out, image))));
  const effects = volumes.map(({ data }) => Math.round(10 * data[0]) / 10);
  return { out, table, effects, notes: notes.join("\n"), runs: await readTable(join(out, "runs.tsv")) };
}

const TWO_RUNS = "participant_id\trun\ns\t1\ns\t2\n";

test("int16 runs give each condition's effect in percent, beside the person's own columns", async () => {
  const { table, effects } = await fitted();
  expect(effects).toEqual([2, 1]);
  expect(table.header).toEqual(["participant_id", "run", "condition", "image", "mean_fd", "group"]);
});

test.each(["separate", "together"])("trials fitted %s have their planted effects", async (trial_model) => {
  expect((await fitted({ estimate: "trial", trial_model })).effects).toEqual([2, 1, 2, 1, 2, 1]);
});

test("the TR is never a default, must agree everywhere, and is converted from milliseconds", async () => {
  await expect(fitted({}, { "1.nii": await bold({ step: 1, unit: 0 }) })).rejects.toThrow("Nothing states the TR");
  await expect(fitted({ tr: 3 }, { "1.json": '{"RepetitionTime": 2.5}' })).rejects.toThrow(
    /3 s in .*2\.5 s in .*2 s in the header/,
  );
  await expect(fitted({ tr: 2000 })).rejects.toThrow("must be in seconds");
  expect((await fitted({}, { "1.nii": await bold({ step: 2000, unit: 16 }) })).runs.text("tr")).toEqual(["2"]);
});

test("a header's step of exactly 1 s, which programs write for want of a TR, does not stand alone", async () => {
  const files = { "1.nii": await bold({ step: 1 }) };
  await expect(fitted({}, files)).rejects.toThrow("Nothing states the TR");
  await expect(fitted({ tr: 2 }, files)).rejects.toThrow("1 s in the header");
  expect((await fitted({ tr: 2, ignore_header_tr: true }, files)).effects).toEqual([2, 1]);
  expect((await fitted({ tr: 1 }, files)).runs.text("tr")).toEqual(["1"]);
});

test.each([
  ["uncorrected slices", { SliceTimingCorrected: false }, 0, 0.5],
  ["uncorrected slices before a silent gap", { SliceTimingCorrected: false, DelayTime: 1.2 }, 0, 0.2],
  ["listed slices", { SliceTiming: [0, 1, 0.5, 1.5] }, 0, 0.375],
  ["a header's toffset", { SliceTimingCorrected: true }, 1.5, 0.75],
  ["a toffset of dropped volumes", {}, 8, 0],
])("the reference time follows from %s", async (_, sidecar, toffset, sliceTimeRef) => {
  const files = { "1.nii": await bold({ sliceTimeRef, toffset }), "1.json": JSON.stringify(sidecar) };
  const { effects, runs } = await fitted({}, files);
  expect([effects, runs.numbers("slice_time_ref")[0]]).toEqual([[2, 1], sliceTimeRef]);
});

test("a block's mean leaves out the volumes that are regressed out", async () => {
  const events = [{ onset: 0, duration: 6, condition: "a" }];
  const files = { "1.tsv": eventsTable(events), "c.tsv": confounds(0) };
  const settings = { confounds: "c.tsv", estimate: "block-mean", high_pass: false, units: "raw" };
  const withBadVolume = await fitted({ ...settings, block_delay: 0 }, files);
  const later = { ...files, "1.tsv": eventsTable([{ onset: 2, duration: 4, condition: "a" }]) };
  expect(withBadVolume.effects).toEqual((await fitted({ ...settings, block_delay: 0 }, later)).effects);
  const lost = { ...files, "1.tsv": eventsTable([{ onset: 0, duration: 2, condition: "a" }]) };
  await expect(fitted({ ...settings, block_delay: 0 }, lost)).rejects.toThrow("no volume that the confounds leave");
});

test.each([
  [{}, { model: "arp", orders: [4] }, "arp", "4"],
  [{ noise: "ar1" }, { model: "ar1", orders: [1] }, "ar1", "1"],
  [{ noise: "ols" }, { model: "ols", orders: [0] }, "ols", "0"],
])("the outputs of %j record the noise model and its order", async (settings, expected, name, order) => {
  const { out, runs, effects } = await fitted(settings);
  expect(JSON.parse(readFileSync(join(out, "glm-results.json"), "utf8")).noise).toEqual(expected);
  expect([runs.text("noise_model"), runs.text("ar_order"), effects]).toEqual([[name], [order], [2, 1]]);
});

test("block means are delayed by 6 s at a TR of 2 s, and record no noise model", async () => {
  const settings = { estimate: "block-mean", units: "raw" };
  const { out, effects } = await fitted(settings);
  expect(effects).toEqual((await fitted({ ...settings, block_delay: 6 })).effects);
  expect(effects).not.toEqual((await fitted({ ...settings, block_delay: 2 })).effects);
  expect(JSON.parse(readFileSync(join(out, "glm-results.json"), "utf8")).noise).toBeNull();
});

test("confounds are chosen by name, and a first row of n/a is filled", async () => {
  const files = { "c.tsv": confounds() };
  const used = async (settings) => (await fitted({ confounds: "c.tsv", ...settings }, files)).runs.text("confounds")[0];
  expect(await used()).toBe("trans_x trans_y trans_z rot_x rot_y rot_z non_steady_state_outlier00");
  expect((await fitted({ confounds: "c.tsv", confound_columns: "dvar*" }, files)).effects).toEqual([2, 1]);
  await expect(used({ confound_columns: "csf*" })).rejects.toThrow("No confound of any run");
});

test("events past the end are reported, and onsets in milliseconds are refused", async () => {
  const { notes, effects } = await fitted(
    {},
    { "1.tsv": eventsTable([...EVENTS, { onset: 170, duration: 1, condition: "c" }]) },
  );
  expect(notes).toMatch(/past the end of the run at 160 s are left out \(line 8\)/);
  expect(effects).toEqual([2, 1]);
  await expect(
    fitted({}, { "1.tsv": eventsTable(EVENTS.map((e) => ({ ...e, onset: 1000 * e.onset }))) }),
  ).rejects.toThrow("in seconds");
});

test.each([
  ["scans", 2],
  ["minutes", 60],
  ["milliseconds", 0.001],
])("times in %s are refused until time_unit states it", async (time_unit, secondsPerUnit) => {
  const events = EVENTS.map((e) => ({ ...e, onset: e.onset / secondsPerUnit, duration: e.duration / secondsPerUnit }));
  const files = { "1.tsv": eventsTable(events) };
  await expect(fitted({}, files)).rejects.toThrow("time_unit");
  expect((await fitted({ time_unit }, files)).effects).toEqual([2, 1]);
});

test.each([
  ["milliseconds", "seconds", 1000, 1],
  ["seconds", "milliseconds", 1, 1000],
  ["scans", "seconds", 0.5, 1],
])("onsets in %s and durations in %s are fitted with a unit for each", async (onset, duration, onsetScale, scale) => {
  const events = EVENTS.map((e) => ({ ...e, onset: e.onset * onsetScale, duration: e.duration * scale }));
  const files = { "1.tsv": eventsTable(events) };
  await expect(fitted({}, files)).rejects.toThrow("duration: UNIT }");
  await expect(fitted({ time_unit: "milliseconds" }, files)).rejects.toThrow("duration: UNIT }");
  expect((await fitted({ time_unit: { onset, duration } }, files)).effects).toEqual([2, 1]);
});

test("durations in milliseconds are refused where each condition has one event", async () => {
  const events = EVENTS.map((e, index) => ({ ...e, condition: "abcdef"[index] }));
  const files = { "1.tsv": eventsTable(events.map((e) => ({ ...e, duration: 150 }))) };
  await expect(fitted({}, files)).rejects.toThrow("`time_unit: { duration: UNIT }`");
  const stated = await fitted({ time_unit: { duration: "milliseconds" } }, files);
  const converted = await fitted({}, { "1.tsv": eventsTable(events.map((e) => ({ ...e, duration: 0.15 }))) });
  expect(stated.effects).toEqual(converted.effects);
});

test.each([
  [{ onset: 155, duration: 0, condition: "n/a" }, {}],
  [{ onset: 0, duration: 160, condition: "n/a" }, {}],
  [{ onset: 155, duration: 0, condition: "End" }, { baseline: "end" }],
  [{ onset: 170, duration: 0, condition: "a" }, {}],
])("onsets in scans are refused despite the unmodelled row %o", async (row, settings) => {
  const files = { "1.tsv": eventsTable([...EVENTS.map((e) => ({ ...e, onset: e.onset / 2 })), row]) };
  await expect(fitted(settings, files)).rejects.toThrow("The last onset is 55");
});

test("a negative duration, an empty events table and an absent condition each have their own remedy", async () => {
  const negative = { "1.tsv": eventsTable([...EVENTS, { onset: 120, duration: -1, condition: "a" }]) };
  await expect(fitted({}, negative)).rejects.toThrow(/1\.tsv:8: The duration is negative\.\s+Correct it/);
  await expect(fitted({}, { "1.tsv": eventsTable([]) })).rejects.toThrow("remove the run from runs.tsv");
  const files = {
    "runs.tsv": "participant_id\trun\ns\t1\nt\t2\n",
    "2.nii": await bold(),
    "2.tsv": eventsTable(EVENTS.map((e) => ({ ...e, condition: "a" }))),
  };
  await expect(fitted({ contrasts: { c: "a - b" } }, files)).rejects.toThrow("remove these runs from runs.tsv");
});

test("a task that ends early in its run is fitted with time_unit: seconds", async () => {
  const events = EVENTS.slice(0, 4);
  const files = { "1.nii": await bold({ events }), "1.tsv": eventsTable(events) };
  await expect(fitted({}, files)).rejects.toThrow("The last onset is 65");
  expect((await fitted({ time_unit: "seconds" }, files)).effects).toEqual([2, 1]);
});

test("duplicate events are refused, dropped or summed, unless they are of the baseline", async () => {
  const files = {
    "1.tsv": eventsTable([...EVENTS, ...EVENTS.map((e) => ({ ...e, condition: `${e.condition}.` }))]),
  };
  await expect(fitted({}, files)).rejects.toThrow(/1\.tsv:8: .* of line 2/);
  expect((await fitted({ duplicate_events: "drop" }, files)).effects).toEqual([2, 1]);
  expect((await fitted({ duplicate_events: "sum" }, files)).effects).toEqual([1, 0.5]);
  const rest = { onset: 0, duration: 1, condition: "rest" };
  expect((await fitted({ baseline: "rest" }, { "1.tsv": eventsTable([...EVENTS, rest, rest]) })).effects).toEqual([
    2, 1,
  ]);
});

test("a modulation column scales its events, and may be empty only for a whole condition", async () => {
  const amplitudes = ["n/a", -1, "n/a", 3, "n/a", 0.5];
  // The signal is built from unit responses, without the amplitudes under test.
  const responses = EVENTS.map((event) => eventRegressor("", [event], { scans: 80, tr: 2, sliceTimeRef: 0 }).values);
  const edit = (data) =>
    data.map(
      (value, i) =>
        value + Math.round(300 * [1, 3, 5].reduce((sum, k) => sum + (amplitudes[k] - 1) * responses[k][i >> 2], 0)),
    );
  const createTable = (column, values) =>
    `onset\tduration\ttrial_type\t${column}\n${EVENTS.map((e, i) => `${e.onset}\t6\t${e.condition}\t${values[i]}\n`).join("")}`;
  const files = { "1.nii": await bold({ edit }), "1.tsv": createTable("modulation", amplitudes) };
  expect((await fitted({}, files)).effects).toEqual([2, 1]);
  expect(
    (await fitted({ modulation_column: "rating" }, { ...files, "1.tsv": createTable("rating", amplitudes) })).effects,
  ).toEqual([2, 1]);
  expect((await fitted({ modulation_column: false }, { "1.tsv": files["1.tsv"] })).effects).toEqual([2, 1]);
  await expect(fitted({ estimate: "trial" }, files)).rejects.toThrow("modulation_column: false");
  await expect(fitted({}, { "1.tsv": createTable("modulation", amplitudes.with(3, "n/a")) })).rejects.toThrow(
    "no modulation value",
  );
});

test.each([[[30]], [[0, 1]], [[14, 79]]])("empty volumes %j are refused, or censored on request", async (scans) => {
  const files = {
    "1.nii": await bold({ edit: (data) => data.map((value, i) => (scans.includes(i >> 2) ? 0 : value)) }),
  };
  await expect(fitted({}, files)).rejects.toThrow(`${scans.map((scan) => scan + 1).join(", ")} of 80`);
  const { effects, runs } = await fitted({ empty_volumes: "censor" }, files);
  expect(effects).toEqual([2, 1]);
  expect(runs.text("confounds")).toEqual([scans.map((scan) => `empty_volume_${scan + 1}`).join(" ")]);
});

test("the outputs name the inputs relative to the glm file", async () => {
  const directory = temporaryFolder();
  const files = {
    "1.tsv": eventsTable([...EVENTS, { onset: 170, duration: 1, condition: "a" }]),
    "c.txt": Array.from({ length: 80 }, (_, scan) => `${scan % 3}.5 ${scan % 5}.5`).join("\n"),
  };
  const { out, runs, notes } = await fitted({ confounds: "c.txt" }, files, directory);
  const record = readFileSync(join(out, "glm-results.json"), "utf8");
  expect(record).not.toContain(directory);
  expect([runs.text("bold"), Object.keys(JSON.parse(record).checksums)]).toEqual([["1.nii"], ["1.nii"]]);
  expect(notes).toMatch(/^1\.tsv: .*^c\.txt does not say/ms);
});

test("a condition absent from one run is estimated from the others", async () => {
  const events = EVENTS.filter(({ condition }) => condition === "a");
  const files = { "runs.tsv": TWO_RUNS, "2.nii": await bold({ events }), "2.tsv": eventsTable(events) };
  expect((await fitted({ contrasts: { c: "3*a - b" } }, files)).effects).toEqual([5]);
  expect((await fitted({ min_trials: 4 }, files)).table.text("condition")).toEqual(["a", "a"]);
});

test("a contrast that the design cannot estimate is an error", async () => {
  const twins = eventsTable(["a", "b"].flatMap((condition) => EVENTS.map((event) => ({ ...event, condition }))));
  await expect(fitted({ contrasts: { c: "a - b" } }, { "1.tsv": twins })).rejects.toThrow(
    'cannot estimate the contrast "c"',
  );
});

test("a run that moves too much is flagged, and left out on request", async () => {
  const files = {
    "runs.tsv": TWO_RUNS,
    "2.nii": await bold(),
    "2.tsv": eventsTable(EVENTS),
    c1: confounds(),
    c2: confounds(2),
  };
  const { table, runs } = await fitted({ confounds: "c{run}", max_mean_fd: 0.5 }, files);
  expect(table.text("mean_fd")).toEqual(["0.01", "0.01"]);
  expect(runs.text("motion_flag")).toEqual(["false", "true"]);
});

test("hostile ids and conditions stay text, in files of their own inside the output folder", async () => {
  const names = ["../x", "..\\x", "=1+1", "<script>", "__proto__", "constant"];
  const files = {
    "runs.tsv": "participant_id\trun\n../../s\t1\n",
    "1.tsv": eventsTable(EVENTS.map((e, i) => ({ ...e, condition: names[i] }))),
  };
  const { table, out } = await fitted({}, files);
  expect(table.text("condition")).toEqual(names.toSorted());
  expect(readdirSync(join(out, "maps")).length).toBe(12);
});

test("BIDS files are inherited, and the slice-time reference is read or must be stated", async () => {
  const stem = "d/sub-1/ses-x/func/sub-1_ses-x_task-t_run-1";
  const files = {
    "r/participants.tsv": "participant_id\tage\nsub-1\t30\n",
    "r/task-t_bold.json": '{"RepetitionTime": 2, "SliceTiming": [0, 1]}',
    "r/task-t_events.tsv": eventsTable(EVENTS.slice(0, 1)),
    "r/sub-1/ses-x/func/sub-1_ses-x_task-t_run-01_events.tsv": eventsTable(EVENTS),
    [`${stem}_desc-confounds_regressors.tsv`]: confounds(),
    [`${stem}_echo-1_desc-preproc_bold.nii`]: "",
    [`${stem}_space-T1w_desc-preproc_bold.nii`]: "",
    [`${stem}_space-MNI_res-2_desc-preproc_bold.nii`]: await bold({ sliceTimeRef: 0.5 }),
  };
  const bids = { root: "r", derivatives: "d", space: "MNI" };
  await expect(fitted({ bids: { ...bids, space: undefined } }, files)).rejects.toThrow("MNI, T1w");
  await expect(fitted({ bids }, files)).rejects.toThrow("may be slice-time corrected");
  files[`${stem}_space-MNI_res-2_desc-preproc_bold.json`] = '{"SliceTimingCorrected": true, "StartTime": 1}';
  await expect(fitted({ bids, slice_time_ref: 0 }, files)).rejects.toThrow("StartTime is 1 s");
  const { table, effects, runs } = await fitted({ bids }, files);
  expect([effects, table.text("age"), runs.text("slice_time_ref")]).toEqual([[2, 1], ["30", "30"], ["0.5"]]);
});

test("an early fMRIPrep's files and columns are read, with each session's own columns", async () => {
  const stem = "r/derivatives/fmriprep/sub-1/ses-x/func/sub-1_ses-x_task-t_bold";
  const header = "X Y Z RotX RotY RotZ stdDVARS NonSteadyStateOutlier00".replaceAll(" ", "\t");
  const files = {
    "r/participants.tsv": "participant_id\tsex\nsub-1\tF\n",
    "r/sub-1/sub-1_sessions.tsv": "session_id\tscore\nses-w\t3\nses-x\t7\n",
    "r/task-t_events.tsv": eventsTable(EVENTS),
    [`${stem}_confounds.tsv`]: confounds().replace(/.*/, header),
    [`${stem}_space-MNI_preproc.nii`]: await bold({ sliceTimeRef: 0.5 }),
  };
  const { table, effects, runs } = await fitted(
    { bids: { root: "r" }, confound_columns: ["rot_*", "std_dvars"] },
    files,
  );
  expect([effects, table.text("sex")[0], table.text("score")[0]]).toEqual([[2, 1], "F", "7"]);
  expect(runs.text("confounds")).toEqual(["rot_x rot_y rot_z stdDVARS NonSteadyStateOutlier00"]);
});

test("a header typed as words, and a condition spelt in two ways, read as the clean file does", async () => {
  const typed = eventsTable(EVENTS)
    .replace("trial_type", "Trial Type")
    .replaceAll("b\n", "body\n")
    .replace(/body\n$/, "Body \n");
  const { effects, notes } = await fitted({}, { "1.tsv": typed, "runs.tsv": "Participant ID,Run\ns,1\n" });
  expect(effects).toEqual([2, 1]);
  expect(notes).toContain('"Body" is taken to be the condition "body"');
});

test("conditions that may be one or two are refused", async () => {
  await expect(fitted({}, { "1.tsv": eventsTable(EVENTS).replace(/b\n$/, "B\n") })).rejects.toThrow('"b" and "B"');
});

test("a condition named NA is fitted, and the cells of the runs' table are copied as they are", async () => {
  const { table, effects } = await fitted(
    {},
    {
      "1.tsv": eventsTable(EVENTS).replaceAll("a\n", "NA\n"),
      "runs.tsv": "participant_id\trun\tusable\tage\ns\t1\t1,2\t23.456\n",
    },
  );
  const conditions = table.text("condition");
  expect(["'NA", "b"].map((name) => effects[conditions.indexOf(name)])).toEqual([2, 1]);
  expect([table.text("usable")[0], table.text("age")[0]]).toEqual(["1,2", "23.456"]);
});

test("normalised trial images have a mean of 0 and a standard deviation of 1", async () => {
  const { out, table } = await fitted({ estimate: "trial", z_normalise: true });
  const { data } = await readVolume(join(out, table.text("image")[0]));
  expect(data.reduce((total, value) => total + value, 0)).toBeCloseTo(0, 3);
  expect(Math.hypot(...data)).toBeCloseTo(2, 3);
});

test("a run that proves damaged midway leaves the earlier maps as they were", async () => {
  const folder = temporaryFolder();
  const packed = gzipSync(await bold());
  const files = { "runs.tsv": TWO_RUNS, "1.nii.gz": packed, "2.nii.gz": packed, "2.tsv": eventsTable(EVENTS) };
  const { out } = await fitted({ bold: "{run}.nii.gz" }, files, folder);
  const before = outputsOf(out);
  const damaged = { ...files, "2.nii.gz": packed.subarray(0, -40) };
  await expect(fitted({ bold: "{run}.nii.gz", units: "raw" }, damaged, folder)).rejects.toThrow("2.nii.gz");
  expect([out, outputsOf(out)]).toEqual([join(folder, "first-level"), before]);
});
