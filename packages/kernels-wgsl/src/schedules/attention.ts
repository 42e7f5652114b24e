// Attention's forward pass as one kernel. A workgroup takes 64 queries through the keys, 64 at a time, and keeps each
// row's greatest score and total weight so far (Milakov and Gimelshein's online softmax).
import {
  type Axis,
  axis,
  constant,
  dependsOn,
  type Expression,
  exp,
  operation,
  rewriter,
  Scalar,
  select,
} from "@eagerflow/core/ir";
import { ceilOver, countOf, digitsOf, type Point, plus, pointsAt, product, range, times } from "../printer/indices.ts";
import { type Pass, Shader } from "../printer/shader.ts";
import { crossPoints, printStores } from "../printer/stores.ts";
import type { Target } from "../target.ts";
import type { Attention } from "./attention-form.ts";
import type { Loops } from "./split.ts";

/** A tile's side, and the depth of one round of a product, in quads. Two such slabs are the default 16 KiB exactly. */
const SIDE = 16;
const DEPTH = 8;
const LANES = range(4);
const ZERO = constant("float32", 0);
/** The greatest score starts finite, so that a tile of nothing but -inf weighs zero and is not NaN. */
const LOWEST = constant("float32", -3.4028234663852886e38);

/**
 * Products of 64 x 32 slabs in workgroup memory. Thread `(row, seat)` has the quad of rows `row`, and the quads of
 * columns `seat` and `seat + 8`: eight vectors, each over its four rows. It also fills one 4 x 4 block of each slab.
 */
class Slabs {
  readonly row: Expression;
  readonly seat: Expression;
  readonly #shader: Shader;

  constructor(shader: Shader) {
    this.#shader = shader;
    [this.row, this.seat] = digitsOf(shader.thread, [SIDE, DEPTH]);
    shader.line(`let row = ${shader.value(this.row)};\nlet seat = ${shader.value(this.seat)};`);
    for (const name of ["left", "right"]) {
      shader.declare(name, `var<workgroup> ${name}: array<array<vec4f, ${SIDE}>, ${4 * DEPTH}>;`);
    }
  }

  newSums(): string[] {
    return range(8).map(() => this.#shader.name("vec4f()", "var"));
  }

  vector(element: (lane: number) => Expression): string {
    return this.#shader.name(`vec4f(${this.#shader.values(LANES.map(element))})`);
  }

  /** A block of `operand`, as a vector over `across` for each of `down`. It is zero past the end of the depth. */
  block(operand: Expression, across: readonly Point[], down: readonly Point[]): string[] {
    return down.map(({ at, isReal }) => this.vector((lane) => select(isReal, at(across[lane].at(operand)), ZERO)));
  }

  /** Adds the product of the slabs that all threads' blocks make up. Each line is rotated, to spread writes over banks. */
  multiply(sums: readonly string[], left: readonly string[], right: readonly string[]): void {
    const shader = this.#shader;
    const cell = (slab: string, block: string, lane: number, quad: string) =>
      `${slab}[4 * ${block} + ${lane}][(${quad} + ${block}) & ${SIDE - 1}]`;
    for (const lane of LANES) {
      shader.line(`${cell("left", "seat", lane, "row")} = ${left[lane]};`);
      shader.line(`${cell("right", "seat", lane, "row")} = ${right[lane]};`);
    }
    shader.line("workgroupBarrier();");
    shader.block(`for (var block = 0; block < ${DEPTH}; block++)`, () => {
      for (const lane of LANES) {
        const rows = shader.name(cell("left", "block", lane, "row"));
        const columns = ["seat", `seat + ${DEPTH}`].map((quad) => shader.name(cell("right", "block", lane, quad)));
        for (const [at, sum] of sums.entries()) {
          shader.line(`${sum} = fma(${rows}, vec4(${columns[at >> 2]}[${at & 3}]), ${sum});`);
        }
      }
    });
    shader.line("workgroupBarrier();");
  }

  /** Combines `own` over the threads that share these rows. */
  acrossSeats(own: string, combine: (a: string, b: string) => string): string {
    const shader = this.#shader;
    shader.line(`left[row][seat] = ${own};\nworkgroupBarrier();`);
    const shares = range(DEPTH).map((seat) => `left[row][${seat}]`);
    const result = shader.name(shares.reduce(combine));
    shader.line("workgroupBarrier();");
    return result;
  }
}

export function attentionPass(target: Target, { axes, stores }: Loops, attention: Attention): Pass {
  const { sum, score, factor, value, dot, query, key } = attention;
  const columns = axes.filter((each) => !dependsOn(score, [each]) && !dependsOn(factor, [each]));
  const rows = axes.filter((each) => !columns.includes(each) && !dependsOn(key, [each]) && !dependsOn(value, [each]));
  const batch = axes.filter((each) => !columns.includes(each) && !rows.includes(each));
  const tilesOf = (list: readonly Axis[], quads = SIDE) => ceilOver(countOf(list), 4 * quads);
  const grid = [countOf(batch), tilesOf(rows), tilesOf(columns)];
  const shader = new Shader(target, product(grid), SIDE * DEPTH);
  shader.loadsQuads = true;
  const slabs = new Slabs(shader);
  const { row, seat } = slabs;
  const [batchPosition, rowTile, columnTile] = digitsOf(shader.group, grid);
  const [inBatch] = pointsAt(batch, batchPosition);
  const quadAt = (list: readonly Axis[], tile: Expression, quad: Expression, quads = SIDE) =>
    pointsAt(list, plus(times(tile, quads), quad), 4);
  const ownQuads = (list: readonly Axis[], tile: Expression) =>
    [seat, plus(seat, DEPTH)].flatMap((quad) => quadAt(list, tile, quad));
  const ownRows = crossPoints([inBatch], quadAt(rows, rowTile, row));
  const laneOf = (vector: string, lane: number) => shader.capture("float32", `${vector}[${lane}]`);
  const expOf = (vector: string, lane: number) => exp(new Scalar(laneOf(vector, lane))).expression;
  const maxOf = (a: string, b: string) => `max(${a}, ${b})`;

  const results = slabs.newSums();
  const greatest = shader.name(`vec4f(${shader.value(LOWEST)})`, "var");
  const total = shader.name("vec4f()", "var");
  const keyTile = axis(tilesOf(sum.axes));
  shader.forEach(keyTile, () => {
    const dots = slabs.newSums();
    const round = axis(tilesOf(dot.axes, DEPTH));
    shader.forEach(round, () => {
      const depths = quadAt(dot.axes, round, seat, DEPTH);
      const keys = slabs.block(inBatch.at(key), quadAt(sum.axes, keyTile, row), depths);
      slabs.multiply(dots, slabs.block(query, ownRows, depths), keys);
    });

    const ownKeys = ownQuads(sum.axes, keyTile);
    const scores = ownKeys.map(({ at, isReal }, column) =>
      slabs.vector((lane) => {
        const withDot = rewriter((part) => (part === dot ? laneOf(dots[column], lane) : undefined));
        return select(isReal, at(ownRows[lane].at(withDot(score))), LOWEST);
      }),
    );
    // Whatever `max` makes of a NaN, the NaN's own weight spoils its row.
    const raised = slabs.acrossSeats(scores.reduce(maxOf, greatest), maxOf);
    const fall = shader.name(`${greatest} - ${raised}`);
    const scale = slabs.vector((lane) => expOf(fall, lane));
    shader.line(`${greatest} = ${raised};`);
    for (const kept of [total, ...results]) shader.line(`${kept} *= ${scale};`);
    const weights = ownKeys.map(({ at, isReal }, column) => {
      const shifted = shader.name(`${scores[column]} - ${raised}`);
      const weight = slabs.vector((lane) => select(isReal, expOf(shifted, lane), ZERO));
      shader.line(`${total} += ${weight};`);
      return shader.name(`${weight} * ${slabs.vector((lane) => at(ownRows[lane].at(factor)))}`);
    });
    for (const first of [0, 4]) {
      const values = slabs.block(inBatch.at(value), quadAt(columns, columnTile, row), ownKeys.slice(first, first + 4));
      slabs.multiply(results, weights.slice(first, first + 4), values);
    }
  });

  const totals = slabs.acrossSeats(total, (a, b) => `${a} + ${b}`);
  for (const [lane, inRow] of ownRows.entries()) {
    const points = ownQuads(columns, columnTile).map(({ at, isReal }, column) => {
      const result = operation("divide", [laneOf(results[column], lane), laneOf(totals, lane)]);
      const withResult = rewriter((part) => (part === sum ? result : undefined));
      const [point] = crossPoints([inRow], [{ at, isReal }]);
      return { ...point, at: (expression: Expression) => point.at(withResult(expression)) };
    });
    printStores(shader, stores, points);
  }
  return shader.finish();
}
