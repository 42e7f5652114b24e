// The seventeen types of metric differ only in their kind of cell and their number of labels.
import type { Metric, MetricOptions } from "@eagerflow/core/extend";
import { readString } from "../convention/arguments.ts";
import { begin, deleter, plain } from "../convention/functions.ts";
import { deleted, live, Opaque, unexpected } from "../convention/misuse.ts";
import type { TF_Status } from "./status.ts";

type AnyCell = { readonly value: unknown };
type Strings<Count extends number, Found extends string[] = []> = Found["length"] extends Count
  ? Found
  : Strings<Count, [...Found, label: string]>;

/** The upper ends of a sampler's buckets. */
export class TFE_MonitoringBuckets extends Opaque {
  static readonly kind = "TFE_MonitoringBuckets";
  readonly kind = TFE_MonitoringBuckets.kind;
  /** @internal */
  readonly limits: readonly number[];

  /** @internal */
  constructor(limits: readonly number[]) {
    super();
    this.limits = limits;
  }
}

/** A metric whose C type is `TFE_Monitoring` followed by `Name`, such as `Counter1`. */
export class TFE_MonitoringMetric<Name extends string = string> extends Opaque {
  static readonly kind = "metric";
  readonly kind: `TFE_Monitoring${Name}`;
  /** The same metric, for the TypeScript API. */
  readonly metric: Metric<AnyCell>;
  /** @internal */
  readonly cells = new Map<AnyCell, TFE_MonitoringCell>();

  /** @internal */
  constructor(name: Name, metric: Metric<AnyCell>) {
    super();
    this.kind = `TFE_Monitoring${name}`;
    this.metric = metric;
  }

  /** @internal */
  override release(): void {
    this.metric.dispose();
    for (const cell of this.cells.values()) cell.isDeleted = true;
  }
}

/** One cell of a metric of some kind, such as `Counter`. It lasts as long as the metric. */
export class TFE_MonitoringCell<Kind extends string = string> extends Opaque {
  readonly kind: `TFE_Monitoring${Kind}Cell`;
  /** @internal */
  readonly cell: AnyCell;

  /** @internal */
  constructor(kind: Kind, cell: AnyCell) {
    super();
    this.kind = `TFE_Monitoring${kind}Cell`;
    this.cell = cell;
  }
}

/** `live`, where one class stands for several of C's types. */
function liveKind<Instance extends Opaque>(kind: string, given: Instance): Instance {
  if (!(given instanceof Opaque) || given.kind !== kind) throw unexpected(`a ${kind}`, given);
  if (given.isDeleted) throw deleted(kind);
  return given;
}

/** Makes the functions of one kind of metric. `Extra` is what its constructors take between the name and the status. */
export class MetricKind<Kind extends string, Cell extends AnyCell, Extra extends unknown[] = []> {
  readonly #kind: Kind;
  readonly #create: (name: string, options: MetricOptions<string[]>, ...extra: Extra) => Metric<Cell, string[]>;

  constructor(
    kind: Kind,
    create: (name: string, options: MetricOptions<string[]>, ...extra: Extra) => Metric<Cell, string[]>,
  ) {
    this.#kind = kind;
    this.#create = create;
  }

  creator<Count extends number>(count: Count) {
    type Args = [name: string, ...Extra, status: TF_Status, description: string, ...Strings<Count>];
    const extraCount = this.#create.length - 2;
    return plain(`TFE_MonitoringNew${this.#kind}${count}`, (...args: Args) => {
      const [name, ...rest] = args as unknown[];
      const [status, description, ...labels] = rest.slice(extraCount);
      begin(status as TF_Status);
      const options = { description: readString(description as string), labels: readLabels(labels, count) };
      const metric = this.#create(readString(name as string), options, ...(rest.slice(0, extraCount) as Extra));
      return new TFE_MonitoringMetric(`${this.#kind}${count}` as const, metric);
    });
  }

  deleter<Count extends number>(count: Count) {
    const name = `TFE_MonitoringDelete${this.#kind}${count}`;
    const remove = deleter(name, TFE_MonitoringMetric);
    return plain(name, (metric: TFE_MonitoringMetric<`${Kind}${Count}`> | null): void => {
      remove(metric === null ? null : liveKind(`TFE_Monitoring${this.#kind}${count}`, metric));
    });
  }

  cellGetter<Count extends number>(count: Count) {
    const type = `${this.#kind}${count}`;
    type Args = [metric: TFE_MonitoringMetric<`${Kind}${Count}`>, ...Strings<Count>];
    return plain(`TFE_MonitoringGetCell${type}`, (...args: Args) => {
      const [metric, ...labels] = args as unknown as [Args[0], ...unknown[]];
      const { cells } = liveKind(`TFE_Monitoring${type}`, metric);
      const cell = metric.metric.cell(...readLabels(labels, count));
      if (!cells.has(cell)) cells.set(cell, new TFE_MonitoringCell(this.#kind, cell));
      return cells.get(cell) as TFE_MonitoringCell<Kind>;
    });
  }

  /** The function called `TFE_Monitoring`, the kind, `Cell` and `action`. */
  cellFunction<Args extends unknown[], Result>(action: string, body: (cell: Cell, ...args: Args) => Result) {
    const type = `TFE_Monitoring${this.#kind}Cell`;
    return plain(type + action, (cell: TFE_MonitoringCell<Kind>, ...args: Args) =>
      body(liveKind(type, cell).cell as Cell, ...args),
    );
  }
}

function readLabels(labels: readonly unknown[], count: number): string[] {
  return Array.from({ length: count }, (_, index) => readString(labels[index] as string));
}

export function liveBuckets(buckets: TFE_MonitoringBuckets): readonly number[] {
  return live(TFE_MonitoringBuckets, buckets).limits;
}
