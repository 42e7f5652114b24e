// `npm run bench:interfaces [TEXT]`: each way into the library at its usual size and at ten times that.
import process from "node:process";
import { tf } from "../sweep/ours.ts";
import { contest, timeAsyncRound } from "../timing.ts";
import { PROGRAMS, type Program } from "./programs.ts";

const ROUND_MILLISECONDS = 50;

/** The microseconds for each unit: the first time, and at best. */
async function measure(program: Program, count: number): Promise<number[]> {
  const work = program.prepare(count);
  async function run(): Promise<void> {
    const results = await work();
    for (const result of results) await (result.dtype === "string" ? result.ready() : result.data());
    tf.dispose(results);
  }
  const first = await timeAsyncRound(run, 0);
  const [best] = await contest([() => timeAsyncRound(run, ROUND_MILLISECONDS)], 6, 1500);
  return [first / count, best / count];
}

const print = (name: string, ...cells: string[]) =>
  console.log(name.padEnd(26) + cells.map((cell) => cell.padStart(12)).join(""));

print("microseconds", "for each", "usual count", "first", "later", "10x: first", "later");
for (const [name, program] of Object.entries(PROGRAMS)) {
  if (!new RegExp(process.argv[2] ?? "").test(name)) continue;
  const times = [...(await measure(program, program.usual)), ...(await measure(program, 10 * program.usual))];
  print(name, program.unit, `${program.usual}`, ...times.map((time) => time.toPrecision(3)));
}
