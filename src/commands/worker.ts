import { serve } from "../execution/threads/serve.ts";
import { fitRunsJob } from "../study/glm/job.ts";
import { markVoxelsJob } from "../study/images/binary-maps.ts";
import { readImagesJob } from "../study/images/job.ts";
import { timingJob } from "./expected-time.ts";
import { runJobs } from "./run/jobs.ts";
import { permuteMapsJob, simulateNoiseJob } from "./univariate/jobs.ts";

/** The entry point of every worker thread, with each job that it serves. */
serve([
  // One job a line.
  ...runJobs,
  timingJob,
  readImagesJob,
  markVoxelsJob,
  fitRunsJob,
  permuteMapsJob,
  simulateNoiseJob,
]);
