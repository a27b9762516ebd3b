// Simulates a study in the folder that is given, checks it, runs it, and applies the saved model.
import { join } from "node:path";
import { check, demo, InputError, predict, run } from "brainfold";

const folder = process.argv[2] ?? "brainfold-demo";
const study = join(folder, "study.yaml");
await demo(undefined, { out: folder });

try {
  await check(study);
  const { maps } = await run(study, { out: join(folder, "again"), permutations: 19 });
  const [strongest] = maps.find(({ kind }) => kind === "pattern").clusters;
  console.log(`strongest cluster: ${strongest.voxels} voxels at ${strongest.peak_mm.join(", ")} mm`);

  // These are the training people, so this only shows the call. A real test needs new ones.
  const { predictions } = await predict(join(folder, "again", "model.brainfold"), study, { out: false });
  console.log(`${predictions.length} predictions`);
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  for (const { code, message } of error.problems) console.error(code, message);
  process.exitCode = 2;
}
