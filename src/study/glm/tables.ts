import { degreesOfFreedom } from "../../fmri/basis.ts";
import { getRelativePath } from "../../io/paths.ts";
import { escapeMissingMarker } from "../../io/table/cells.ts";
import { type Cell, formatTsv } from "../../io/table/format.ts";
import { mean } from "../../numeric/vector.ts";
import type { LoadedRun } from "./load-runs.ts";
import type { GlmPlan, PlannedRun } from "./plan.ts";
import { getNoiseOrders, type Item } from "./run-model.ts";
import { subjectColumn } from "./runs/run.ts";
import { getNoiseName } from "./spec.ts";

/** One effect image. */
export interface Sample extends Item {
  /** The runs that it comes from. */
  runs: PlannedRun[];
  isContrast: boolean;
  /** Relative to the output folder. */
  image: string;
}

type Columns<Row> = [name: string, cellOf: (row: Row) => Cell][];

const format = <Row>(columns: Columns<Row>, rows: readonly Row[]): string =>
  formatTsv(
    columns.map(([name]) => name),
    rows.map((row) => columns.map(([, cellOf]) => cellOf(row))),
  );

const rounded = (value: number | undefined): number => Number((value ?? Number.NaN).toPrecision(6));
const onlyIf = <Row>(condition: boolean, columns: Columns<Row>): Columns<Row> => (condition ? columns : []);

function sharedCell(runs: readonly LoadedRun[], name: string): Cell {
  const cells = new Set(runs.map(({ columns }) => columns.get(name)));
  return cells.size === 1 ? [...cells][0] || undefined : undefined;
}

export function samplesTable({ settings }: GlmPlan, samples: readonly Sample[]): string {
  const runs = [...new Set(samples.flatMap((sample) => sample.runs))];
  const ours: Columns<Sample> = [
    [subjectColumn(settings), ({ runs }) => runs[0].subject],
    ...onlyIf<Sample>(
      runs.some(({ session }) => session),
      [["session", ({ runs }) => runs[0].session]],
    ),
    ["run", ({ runs, isContrast }) => (isContrast && runs.length > 1 ? "all" : runs[0].run)],
    ["condition", ({ condition }) => escapeMissingMarker(condition)],
    ...onlyIf<Sample>(
      samples.some(({ trial }) => trial),
      [
        ["trial", ({ trial }) => trial?.number],
        ["onset", ({ trial }) => trial?.onset],
      ],
    ),
    ["image", ({ image }) => image],
    ["mean_fd", ({ runs }) => rounded(mean(runs.map(({ motion }) => motion?.meanFd ?? Number.NaN)))],
  ];
  const theirs = [...new Set(runs.flatMap(({ columns }) => [...columns.keys()]))];
  const isTaken = (name: string): boolean => ours.some(([own]) => own === name);
  return format(
    [
      ...ours,
      ...theirs.map((name): Columns<Sample>[0] => [
        isTaken(name) ? `own_${name}` : name,
        ({ runs }) => sharedCell(runs, name),
      ]),
    ],
    samples,
  );
}

/** `voxels` holds how many were fitted in each run. */
export function runsTable({ settings, directory, sessions, leftOut }: GlmPlan, voxels: Map<LoadedRun, number>): string {
  type Row = LoadedRun & Partial<PlannedRun>;
  const runs: Row[] = [...sessions.flat(), ...leftOut];
  return format<Row>(
    [
      [subjectColumn(settings), ({ subject }) => subject],
      ...onlyIf<Row>(
        runs.some(({ session }) => session),
        [["session", ({ session }) => session]],
      ),
      ["run", ({ run }) => run],
      ["included", ({ leftOut }) => !leftOut],
      ["volumes", ({ timing }) => timing.scans],
      ["tr", ({ timing }) => timing.tr],
      ["slice_time_ref", ({ timing }) => rounded(timing.sliceTimeRef)],
      ["mean_fd", ({ motion }) => rounded(motion?.meanFd)],
      ["max_shift_mm", ({ motion }) => rounded(motion?.largestShift)],
      ["max_turn_degrees", ({ motion }) => rounded(motion?.largestTurn)],
      ["motion_flag", ({ motion }) => motion?.flagged],
      ["repaired_volumes", ({ model }) => model?.repaired.map((scan) => scan + 1).join(" ") || undefined],
      ["voxels", (run) => voxels.get(run)],
      ["degrees_of_freedom", ({ model }) => model && degreesOfFreedom(model.design.basis)],
      ["noise_model", ({ model }) => (model && getNoiseOrders(model).length > 0 ? getNoiseName(settings) : undefined)],
      ["ar_order", ({ model }) => (model && getNoiseOrders(model).join(" ")) || undefined],
      ["confounds", ({ nuisance }) => nuisance.regressors.map(({ name }) => name).join(" ") || undefined],
      ["bold", ({ bold }) => getRelativePath(directory, bold)],
    ],
    runs,
  );
}
