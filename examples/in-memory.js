// Trains on simulated numbers that are held in memory, then predicts two new people. Nothing is written.
import { predict, run } from "brainfold";

const samples = Array.from({ length: 40 }, (_, i) => ({
  participant_id: `p${i}`,
  group: i % 2 ? "patient" : "control",
}));
const matrix = samples.map((_, i) => [Math.sin(i * i) + 1.5 * (i % 2), Math.cos(3 * i)]);

const results = await run({
  samples,
  target: "group",
  positive: "patient",
  sources: { scores: { matrix, columns: ["mood", "sleep"] } },
  permutations: 99,
});
const { metrics, p_value } = results.models.scores;
console.log(`balanced accuracy ${metrics.balanced_accuracy.toFixed(2)}, p = ${p_value}`);

const { predictions } = await predict(results.model, {
  samples: [
    { participant_id: "low", mood: -1, sleep: 0 },
    { participant_id: "high", mood: 2.5, sleep: 0 },
  ],
  sources: { scores: { columns: ["mood", "sleep"] } },
});
for (const { subject, predicted } of predictions) console.log(`${subject}: ${predicted}`);
