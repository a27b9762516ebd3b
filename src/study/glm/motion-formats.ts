/** The motion parameters of a confounds table, in the column order and units of the tool that wrote it. */
import { basename } from "node:path";
import { designMatrix, type Regressor } from "../../fmri/design.ts";
import { computeMeanDisplacements, type Motion } from "../../fmri/motion.ts";
import type { Table } from "../../io/table/table.ts";
import { InputError, type Problem } from "../../problems.ts";
import type { GlmSettings } from "./schema.ts";

type RotationUnit = NonNullable<GlmSettings["rotation_unit"]>;

export const MOTION = ["trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z"];
/** The names in fMRIPrep's first versions. */
const OLD_MOTION = ["X", "Y", "Z", "RotX", "RotY", "RotZ"];

/** Files without a header. `indices` are the columns of `MOTION`. */
const FORMATS = {
  spm: { fileName: /^rp_/, indices: [0, 1, 2, 3, 4, 5], unit: "radians" },
  fsl: { fileName: /\.par$/, indices: [3, 4, 5, 0, 1, 2], unit: "radians" },
  // 3dvolreg writes roll (about z), pitch (x), yaw (y), dS (along z), dL (x) and dP (y).
  afni: { fileName: /^dfile.*\.1D$/, indices: [4, 5, 3, 1, 2, 0], unit: "degrees" },
  hcp: { fileName: /^Movement_Regressors(_dt)?\.txt$/, indices: [0, 1, 2, 3, 4, 5], unit: "degrees" },
} as const;

/** `3dvolreg -dfile` puts the volume's index before the parameters, and two RMS differences after them. */
const AFNI_DFILE_COLUMN_COUNT = 9;

export interface MotionLayout {
  /** In the order of `MOTION`. */
  columns: string[];
  unit: RotationUnit;
  /** Whether the table's other columns are regressed out by default. */
  includesOtherColumns: boolean;
}

/** Undefined where neither the header, the file's name nor `motion_order` identifies the columns. */
export function findMotionLayout(table: Table, order: GlmSettings["motion_order"]): MotionLayout | undefined {
  if (table.hasHeader) {
    const columns = [MOTION, OLD_MOTION]
      .map((names) => names.map((name) => table.spelling(name)))
      .find((names) => names.every((name) => table.has(name)));
    return columns && { columns, unit: "radians", includesOtherColumns: false };
  }
  const name = basename(table.file);
  const format = order ? FORMATS[order] : Object.values(FORMATS).find(({ fileName }) => fileName.test(name));
  if (!format || table.header.length < MOTION.length) return undefined;
  const hasIndex =
    format === FORMATS.afni &&
    table.header.length === AFNI_DFILE_COLUMN_COUNT &&
    table.numbers(table.header[0]).every((value, row, values) => value === values[0] + row);
  const columns = format.indices.map((index) => table.header[index + Number(hasIndex)]);
  return { columns, unit: format.unit, includesOtherColumns: !hasIndex };
}

/**
 * Rotations and translations displace a real head by similar distances. The wrong unit changes their ratio by a factor
 * of 57, and the wrong column order by more.
 */
function findUnitProblem(motion: Motion, unit: RotationUnit, file: string): Problem | undefined {
  const { translation, rotation } = computeMeanDisplacements(motion);
  const isTooLarge = rotation > Math.max(0.5, 10 * translation);
  const isTooSmall = unit === "degrees" && rotation > 0 && rotation < translation / 25;
  if (!isTooLarge && !isTooSmall) return;
  const [byRotation, byTranslation] = [rotation, translation].map((millimetres) => millimetres.toPrecision(2));
  return {
    code: "rotation-unit",
    file,
    message: `Read as ${unit}, the rotations move the head by ${byRotation} mm per volume, and the translations by ${byTranslation} mm. The unit or the column order is probably wrong.`,
    remedy:
      "For a file without a header, set motion_order to spm, fsl, afni or hcp. If the order is right, set rotation_unit to radians or degrees.",
  };
}

/**
 * `parameters` are the values of the layout's columns. A stated `rotation_unit` is taken on trust. Regressors do not
 * depend on the unit, so where only the file's name suggested it and no setting reads the motion, a doubt leaves it unknown.
 */
export function createMotion(
  parameters: Regressor[],
  layout: MotionLayout,
  settings: GlmSettings,
  { file, hasHeader }: Table,
): Motion | undefined {
  const statedUnit = settings.rotation_unit;
  const radiansPerUnit = (statedUnit ?? layout.unit) === "degrees" ? Math.PI / 180 : 1;
  const motion = designMatrix(
    parameters.map(({ name, values }, index) => ({
      name,
      values: index < 3 ? values : values.map((angle) => angle * radiansPerUnit),
    })),
  );
  const problem = statedUnit ? undefined : findUnitProblem(motion, layout.unit, file);
  if (problem && (hasHeader || settings.motion_order || settings.max_mean_fd || settings.repair_volumes))
    throw new InputError(problem);
  return problem ? undefined : motion;
}
