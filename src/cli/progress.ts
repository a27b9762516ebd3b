import type { Progress } from "../work.ts";
import { formatDuration, neutralise } from "./text.ts";

export interface Screen {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

interface Sample {
  time: number;
  done: number;
}

const BAR_WIDTH = 20;
const REDRAW_MILLISECONDS = 100;
/** A log gets its first line after this long, then ever fewer. */
const FIRST_LINE_MILLISECONDS = 5000;
const LONGEST_SILENCE_MILLISECONDS = 600_000;
/** The rate is measured only after this much of a stage, since replayed checkpoints arrive in a rush. */
const SETTLING_MILLISECONDS = 500;
const CLEAR_LINE = "\r\u001b[K";

/** The time that is left of some work, at the rate since `settled`. */
function timeLeft(settled: Sample | undefined, now: Sample, total: number): number | undefined {
  if (!settled || now.done <= settled.done || now.done >= total) return undefined;
  return ((now.time - settled.time) / (now.done - settled.done)) * (total - now.done);
}

/** A bar that redraws itself on a terminal, and occasional lines anywhere else. */
export class ProgressDisplay {
  private stage?: { name: string; began: number; done: number; settled?: Sample };
  /** When the first and the latest of a run's analyses began. */
  private analyses?: { first: Sample; latest: Sample };
  private readonly began: number;
  private due: number;
  private barShown = false;

  constructor(
    private readonly screen: Screen,
    private readonly now = (): number => performance.now(),
  ) {
    this.began = now();
    this.due = this.began + (screen.isTTY ? 0 : FIRST_LINE_MILLISECONDS);
  }

  /** Which of several analyses this is and, once one has ended, how long the rest will take. */
  private overall({ done, total }: NonNullable<Progress["analyses"]>, time: number): string {
    this.analyses ??= { first: { time, done }, latest: { time, done } };
    if (done > this.analyses.latest.done) this.analyses.latest = { time, done };
    const { first, latest } = this.analyses;
    const left = (timeLeft(first, latest, total) ?? 0) - (time - latest.time);
    return `; analysis ${done + 1}/${total}${left > 0 ? `, ${formatDuration(left / 1000)} left in all` : ""}`;
  }

  update({ stage: name, done, total, analyses }: Progress): void {
    const time = this.now();
    const overall = analyses ? this.overall(analyses, time) : "";
    if (this.stage?.name !== name || done < this.stage.done) this.stage = { name, began: time, done };
    this.stage.done = done;
    if (time - this.stage.began >= SETTLING_MILLISECONDS) this.stage.settled ??= { time, done };
    if (time < this.due && !(this.screen.isTTY && done === total)) return;

    const left = timeLeft(this.stage.settled, { time, done }, total);
    const count = `${done}/${total}${left ? `, ${formatDuration(left / 1000)} left` : ""}${overall}`;
    const label = neutralise(name).replace(/\s/g, " ");
    if (this.screen.isTTY) {
      const bar = "█".repeat(Math.round(BAR_WIDTH * Math.min(1, done / total || 0))).padEnd(BAR_WIDTH, "░");
      // A line that wraps cannot be redrawn.
      this.screen.write(CLEAR_LINE + `${bar} ${count}  ${label}`.slice(0, (this.screen.columns || 80) - 1));
      this.barShown = true;
      this.due = time + REDRAW_MILLISECONDS;
    } else {
      this.screen.write(`${label}: ${count}\n`);
      this.due = time + Math.min(time - this.began, LONGEST_SILENCE_MILLISECONDS);
    }
  }

  print(text: string): void {
    this.clear();
    this.screen.write(`${neutralise(text)}\n`);
  }

  clear(): void {
    if (this.barShown) this.screen.write(CLEAR_LINE);
    this.barShown = false;
  }
}
