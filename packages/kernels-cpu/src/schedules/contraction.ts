// Matrix products, convolutions and their gradients. One pass packs the right operand. The next works through blocks
// of the result: it multiplies into scratch, a slab of the depth at a time, and then runs the epilogue over the block.
import {
  type Axis,
  axis,
  type Contraction,
  type Expression,
  integer,
  isConstant,
  rewriter,
  type ScalarType,
  strideOf,
  substitution,
  TRUE,
} from "@eagerflow/core/ir";
import { DTYPES } from "@eagerflow/core/tensor";
import { cyclesOf } from "../analysis/cost.ts";
import { unrollFor } from "../analysis/lanes.ts";
import {
  blockCount,
  countOf,
  estimate,
  extentsOf,
  isFixed,
  measure,
  minus,
  plus,
  sumOf,
  times,
} from "../analysis/sizes.ts";
import { addressOf, type Write } from "../wasm/access.ts";
import { CALL_HELPER, type Code } from "../wasm/encoder.ts";
import { hasRelaxedSimd } from "../wasm/features.ts";
import { forBlocks, forPositions, forRuns, rewriteAll, type Span, spanOf, storeVectors } from "../wasm/loops.ts";
import type { Printer } from "../wasm/printer.ts";
import { LANES } from "../wasm/values.ts";
import { packBlock, packRight, runsAlong } from "./packing.ts";
import { element, type Plan, type Reserve, rootsOf } from "./plan.ts";
import { spanOfBlocks } from "./points.ts";

/** Tiles as `[rows, registers]`, best first. Without fused multiply-add, larger ones do not fit in the registers. */
const FUSED_TILES = [[6, 2], [5, 2], [4, 2], [3, 3], [2, 4], [8, 1]];
const UNFUSED_TILES = [[4, 2], [2, 4], [4, 1]];

/** The most rows, columns and depth in a block. A slab of the right operand then fits in the second cache. */
const BLOCK_ROWS = 96;
const BLOCK_COLUMNS = 256;
const BLOCK_DEPTH = 256;

/** An extent that is a parameter is taken to be at least this. */
const WIDENED_EXTENT = 256;

function likely(axes: readonly Axis[]): number {
  return isFixed(axes) ? estimate(axes) : Math.max(estimate(axes), WIDENED_EXTENT);
}

/** Matrix-vector products and depthwise windows reuse too little to repay packing; they do better as maps. */
export function isWorthTiling({ batch, rows, columns, depth }: Contraction): boolean {
  if (rows.length === 0 || columns.length === 0 || depth.length === 0) return false;
  const isThin = likely(columns) < LANES && batch.length > 0 && likely(depth) < 32;
  return !isThin && likely(depth) > 2 && likely(rows) * likely(columns) * likely(depth) > 512;
}

/** The tile that wastes least on these sizes. */
function chooseTile(type: ScalarType, rowCount: number, columnCount: number) {
  const perRegister = 16 / DTYPES[type].bytes;
  const tiles = (hasRelaxedSimd() ? FUSED_TILES : UNFUSED_TILES).map(([rows, registers], rank) => {
    const width = registers * perRegister;
    // Two multiply-adds or two loads start in each cycle, and a multiply-add takes four.
    const cycles = Math.max(4, (rows * registers) / 2, (rows + registers) / 2) * (1 + 0.03 * rank);
    return { rows, registers, width, cost: Math.ceil(rowCount / rows) * Math.ceil(columnCount / width) * cycles };
  });
  return tiles.filter(({ width }) => width % LANES === 0).reduce((best, tile) => (tile.cost < best.cost ? tile : best));
}

/** A multiple of `step`, no more than about `limit`, that cuts `length` into nearly equal blocks. */
function evenBlock(length: number, limit: number, step: number): number {
  return Math.ceil(length / Math.ceil(length / limit) / step) * step;
}

/** How the tile product gets at the left operand. */
interface LeftOperand {
  /** The elements between neighbours in depth. */
  readonly step: number;
  readonly blockDepth: number;
  /** Makes a block ready. Gives the address of its first element, and the elements between its rows. */
  prepare(printer: Printer, reserve: Reserve, rowSpan: Span, depthSpan: Span): [address: Code, pitch: Expression];
}

function leftOperandOf({ rows, depth, left }: Contraction, blockRows: number): LeftOperand {
  if (left.kind === "load" && left.source.dtype === left.type && rows.length === 1 && depth.length === 1) {
    const [guard, index] = left.operands;
    const [pitch, step] = [strideOf(index, rows[0]), strideOf(index, depth[0])];
    if (guard === TRUE && pitch !== undefined && step !== undefined && isConstant(step, 1)) {
      return {
        step: 1,
        blockDepth: evenBlock(likely(depth), BLOCK_DEPTH, LANES),
        prepare(printer, _, rowSpan, depthSpan) {
          const corner = substitution([rows[0], depth[0]], [rowSpan.start, depthSpan.start])(index);
          return [addressOf(printer, left.source, corner), pitch];
        },
      };
    }
  }
  const isTransposed = !runsAlong(left, depth) && runsAlong(left, rows);
  const run = likely(depth.slice(-1));
  const hasWholeRuns = isFixed(depth.slice(-1)) && run <= BLOCK_DEPTH && !isTransposed;
  // A transposed tile uses only part of each cache line that it touches, so it takes less depth at a time.
  const blockDepth = evenBlock(likely(depth), BLOCK_DEPTH / (isTransposed ? 2 : 1), hasWholeRuns ? run : LANES);
  const pitch = (isTransposed ? BLOCK_ROWS : blockDepth) + LANES;
  return {
    step: isTransposed ? pitch : 1,
    blockDepth,
    prepare(printer, reserve, rowSpan, depthSpan) {
      const buffer = reserve(left.type, integer(pitch * (isTransposed ? blockDepth : blockRows)));
      const rowStretch = { axes: rows, span: rowSpan };
      const depthStretch = { axes: depth, span: depthSpan, hasWholeRuns };
      if (isTransposed) packBlock(printer, left, buffer, pitch, depthStretch, rowStretch);
      else packBlock(printer, left, buffer, pitch, rowStretch, depthStretch);
      return [addressOf(printer, buffer, integer(0)), integer(isTransposed ? 1 : pitch)];
    },
  };
}

export function scheduleContraction(plan: Plan, contraction: Contraction, writes: readonly Write[]): void {
  const { batch, rows, columns, depth, sum } = contraction;
  const { type } = sum;
  const { bytes } = DTYPES[type];
  const [rowCount, columnCount, depthCount] = [rows, columns, depth].map(countOf);
  const tile = chooseTile(type, likely(rows), likely(columns));
  const blockColumns = evenBlock(likely(columns), BLOCK_COLUMNS, tile.width);
  const blockRows = Math.floor(BLOCK_ROWS / tile.rows) * tile.rows;
  const left = leftOperandOf(contraction, blockRows);
  const right = packRight(plan, contraction, tile.width);
  plan.tile = { type, rows: tile.rows, registers: tile.registers, leftStep: left.step * bytes };

  const withSum = (value: Expression) =>
    rewriteAll(
      writes,
      rewriter((part) => (part === sum ? value : undefined)),
    );
  const epilogue = rootsOf(withSum(element({ id: sum.id, dtype: type, users: [] }, integer(0))));
  const products = measure(extentsOf([...batch, ...rows, ...columns, ...depth]), bytes / 32);
  const columnBlock = axis(blockCount(columnCount, blockColumns));
  const unitAxes = [...batch, columnBlock, axis(blockCount(rowCount, tile.rows))];
  const along = columns[columns.length - 1];

  plan.addPass(unitAxes, sumOf([products, cyclesOf(epilogue)]), (printer, units, reserve) => {
    const resultPitch = blockColumns + LANES;
    const results = reserve(type, integer(blockRows * resultPitch));
    const columnSpan = spanOfBlocks(columnCount, blockColumns, columnBlock, plus(columnBlock, 1));
    const scalars = (...values: Expression[]) => values.map((value) => printer.scalar(value));

    const multiply = (rowSpan: Span, depthSpan: Span) => {
      const [leftAddress, leftPitch] = left.prepare(printer, reserve, rowSpan, depthSpan);
      printer.emit(
        [leftAddress, scalars(times(leftPitch, bytes))],
        addressOf(printer, right.buffer, right.indexOf(columnSpan.start, depthSpan.start)),
        scalars(times(depthCount, tile.width * bytes)),
        addressOf(printer, results, integer(0)),
        scalars(integer(resultPitch * bytes), minus(rowSpan.end, rowSpan.start)),
        scalars(blockCount(minus(columnSpan.end, columnSpan.start), tile.width)),
        scalars(minus(depthSpan.end, depthSpan.start), depthSpan.start),
        CALL_HELPER,
      );
    };
    const finish = (rowSpan: Span) =>
      forPositions(printer, rows, rowSpan, (row) =>
        forRuns(printer, columns, columnSpan, (run, origin) => {
          const index = plus(
            times(minus(row, rowSpan.start), resultPitch),
            minus(plus(origin, along), columnSpan.start),
          );
          storeVectors(printer, along, run, unrollFor(epilogue, along), withSum(element(results, index)));
        }),
      );

    forRuns(printer, unitAxes, units, (tiles) =>
      forBlocks(printer, spanOfBlocks(rowCount, tile.rows, tiles.start, tiles.end), blockRows, (rowSpan) => {
        forBlocks(printer, spanOf(depthCount), left.blockDepth, (depthSpan) => multiply(rowSpan, depthSpan));
        finish(rowSpan);
      }),
    );
  });
}
