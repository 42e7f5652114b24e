// Checks the engines' results against each other, and turns their times into ratios.
import { distance, TOLERANCE } from "./digest.ts";
import { type EngineName, engines, isOurs } from "./engines/index.ts";
import type { Cell } from "./job.ts";
import type { Work } from "./work.ts";

export type Cells = Map<EngineName, Cell>;

export interface Row {
  name: string;
  note: string;
  isScored: boolean;
  loadAverage: number;
  work: Work;
  cells: Cells;
}

/** How far the results of `name` are from those of each engine of another library. */
function distancesToOthers(name: EngineName, cells: Cells): Map<EngineName, number> {
  const own = cells.get(name)?.digests;
  const distances = new Map<EngineName, number>();
  for (const [other, { digests }] of cells) {
    if (own && digests && engines[other].family !== engines[name].family) distances.set(other, distance(own, digests));
  }
  return distances;
}

/** The engines whose results another library confirms. */
export function confirmed(cells: Cells): EngineName[] {
  return [...cells.keys()].filter((name) => Math.min(...distancesToOthers(name, cells).values()) <= TOLERANCE);
}

/** Marks each cell as checked, or gives it an error. `witnesses` are untimed runs made only for this. */
export function crossCheck(cells: Cells, witnesses: Cells): void {
  const ran = [...cells].filter(([, cell]) => cell.digests);
  const all = new Map([...witnesses, ...ran]);
  for (const [name, cell] of ran) {
    const distances = distancesToOthers(name, all);
    const nearest = Math.min(...distances.values());
    cell.checked = nearest <= TOLERANCE;
    if (distances.size === 0) continue;
    cell.distance = nearest;
    if (cell.checked) continue;
    cell.error = `WRONG: differs from ${[...distances.keys()].join(", ")} by ${nearest.toPrecision(2)}`;
  }
}

export function bestPeer(row: Row, eagerOnly: boolean): { name: EngineName; ms: number } | undefined {
  const times = [...row.cells].flatMap(([name, { ms, error }]) =>
    ms && !error && !isOurs(name) && (engines[name].isEager || !eagerOnly) ? [{ name, ms }] : [],
  );
  return times.sort((a, b) => a.ms - b.ms)[0];
}

export interface Contest {
  title: string;
  column: string;
  engine: EngineName;
  eagerOnly: boolean;
}

const CONTESTS: Contest[] = [
  { title: "eager-vs-eager-peers", column: "eager x", engine: "eagerflow", eagerOnly: true },
  { title: "compiled-vs-all-peers", column: "compiled x", engine: "eagerflow-fn", eagerOnly: false },
];

export const contestsOf = (columns: EngineName[]): Contest[] =>
  CONTESTS.filter(({ engine }) => columns.includes(engine));

/** The best peer's time over ours, so that above 1 is a win. A failure of ours is 0; with no peer there is no ratio. */
export function ratio(row: Row, { engine, eagerOnly }: Contest): number | undefined {
  const ours = row.cells.get(engine);
  if (!ours) return undefined;
  if (ours.error || ours.ms === undefined) return 0;
  const peer = bestPeer(row, eagerOnly);
  return peer && peer.ms / ours.ms;
}

/** One row in which a peer lacks a kernel must not carry the mean. */
const RATIO_CAP = 10;

export function geometricMean(ratios: number[]): number {
  return Math.exp(ratios.reduce((sum, each) => sum + Math.log(Math.min(each, RATIO_CAP)), 0) / ratios.length);
}

export interface Summary {
  title: string;
  geomean: number;
  worst: number;
  worstWorkload: string;
  ratios: Record<string, number>;
}

export function summarize(rows: Row[], columns: EngineName[]): Summary[] {
  return contestsOf(columns).flatMap((contest) => {
    const scores = rows.flatMap((row): [string, number][] => {
      const score = ratio(row, contest);
      return row.isScored && score !== undefined ? [[row.name, score]] : [];
    });
    if (scores.length === 0) return [];
    const [worstWorkload, worst] = scores.reduce((a, b) => (b[1] < a[1] ? b : a));
    const geomean = geometricMean(scores.map(([, score]) => score));
    return [{ title: contest.title, geomean, worst, worstWorkload, ratios: Object.fromEntries(scores) }];
  });
}
