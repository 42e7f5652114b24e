// Counters, gauges and histograms, for whatever exports them to a monitoring system.
import { ensure } from "../tensor/index.ts";

/** A total that only grows. */
export class CounterCell {
  #total = 0n;

  /** The sum so far, with every digit. */
  get value(): bigint {
    return this.#total;
  }

  /** Adds a whole number. */
  increment(step: number | bigint = 1): void {
    ensure(typeof step === "bigint" || Number.isInteger(step), () => `A counter takes whole numbers, not ${step}`);
    this.#total += BigInt(step);
  }
}

/** The latest of some value. */
export interface GaugeCell<Value> {
  value: Value;
}

/** What a sampler has seen. Bucket `i` counts the samples from `limits[i - 1]` up to, but not including, `limits[i]`. */
export interface Histogram {
  readonly min: number;
  readonly max: number;
  readonly count: number;
  readonly sum: number;
  readonly sumOfSquares: number;
  readonly limits: readonly number[];
  readonly buckets: readonly number[];
}

/** A distribution of samples. */
export class SamplerCell {
  readonly #totals = { min: Number.MAX_VALUE, max: -Number.MAX_VALUE, count: 0, sum: 0, sumOfSquares: 0 };
  readonly #limits: readonly number[];
  readonly #buckets: number[];

  /** @internal */
  constructor(limits: readonly number[]) {
    this.#limits = [...limits, Number.MAX_VALUE];
    this.#buckets = this.#limits.map(() => 0);
  }

  /** A snapshot. */
  get value(): Histogram {
    return { ...this.#totals, limits: [...this.#limits], buckets: [...this.#buckets] };
  }

  /** Records one sample. */
  add(sample: number): void {
    ensure(typeof sample === "number", () => `A sample must be a number, not ${typeof sample}`);
    const totals = this.#totals;
    const bucket = this.#limits.findIndex((limit) => sample < limit);
    this.#buckets[bucket < 0 ? this.#buckets.length - 1 : bucket]++;
    if (sample < totals.min) totals.min = sample;
    if (sample > totals.max) totals.max = sample;
    totals.count++;
    totals.sum += sample;
    totals.sumOfSquares += sample * sample;
  }
}

/** What every kind of metric takes. */
export interface MetricOptions<Labels extends readonly string[]> {
  readonly description?: string;
  /** The names of the labels. Each combination of their values has a cell of its own. */
  readonly labels?: Labels;
}

/** One metric at one moment. */
export interface MetricReading {
  readonly name: string;
  readonly description: string;
  readonly cells: readonly { readonly labels: Readonly<Record<string, string>>; readonly value: unknown }[];
}

const metrics = new Set<{ read(): MetricReading }>();

/** A named family of cells. */
export class Metric<Cell extends { readonly value: unknown }, Labels extends readonly string[] = readonly string[]> {
  readonly #name: string;
  readonly #description: string;
  readonly #labels: readonly string[];
  readonly #createCell: () => Cell;
  readonly #cells = new Map<string, Cell>();

  /** @internal */
  constructor(name: string, { description = "", labels }: MetricOptions<Labels>, createCell: () => Cell) {
    ensure(typeof name === "string", () => `A metric's name must be a string, such as "/model/requests"`);
    this.#name = name;
    this.#description = description;
    this.#labels = [...(labels ?? [])];
    this.#createCell = createCell;
    metrics.add(this);
  }

  /** The cell for these values of the labels, made on first use. */
  cell(...values: { [Position in keyof Labels]: string }): Cell {
    const fits = values.length === this.#labels.length && values.every((value) => typeof value === "string");
    ensure(fits, () => `${this.#name} takes a string for each of its labels: [${this.#labels.join(", ")}]`);
    const key = JSON.stringify(values);
    if (!this.#cells.has(key)) this.#cells.set(key, this.#createCell());
    return this.#cells.get(key) as Cell;
  }

  /** Its cells as they are now. */
  read(): MetricReading {
    const cells = [...this.#cells].map(([key, { value }]) => {
      const values: string[] = JSON.parse(key);
      return { labels: Object.fromEntries(this.#labels.map((label, at) => [label, values[at]])), value };
    });
    return { name: this.#name, description: this.#description, cells };
  }

  /** Takes it out of `readMetrics`. */
  dispose(): void {
    metrics.delete(this);
  }
}

/** A metric whose cells count. */
export function counter<const Labels extends readonly string[] = []>(
  name: string,
  options: MetricOptions<Labels> = {},
): Metric<CounterCell, Labels> {
  return new Metric(name, options, () => new CounterCell());
}

/** A metric whose cells hold the latest value that they were given, and at first `initial`. */
export function gauge<Value, const Labels extends readonly string[] = []>(
  name: string,
  initial: Value,
  options: MetricOptions<Labels> = {},
): Metric<GaugeCell<Value>, Labels> {
  return new Metric(name, options, () => ({ value: initial }));
}

/** A metric whose cells are histograms. `limits` are the buckets' upper ends; one more bucket takes the rest. */
export function sampler<const Labels extends readonly string[] = []>(
  name: string,
  limits: readonly number[],
  options: MetricOptions<Labels> = {},
): Metric<SamplerCell, Labels> {
  const rises = Array.isArray(limits) && limits.every((limit, at) => limit > (limits[at - 1] ?? -Infinity));
  ensure(rises, () => `The limits of ${name} must be an array of numbers that rise`);
  return new Metric(name, options, () => new SamplerCell(limits));
}

/** Every metric that has not been disposed, whether the C API or TypeScript made it. */
export function readMetrics(): MetricReading[] {
  return [...metrics].map((metric) => metric.read());
}
