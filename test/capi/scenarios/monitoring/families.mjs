// Every kind of metric with each number of labels, and what a sampler records.
export default async (c, log, h) => {
  const { s } = h;
  const call = (name, ...args) => c[`TFE_Monitoring${name}`](...args);
  const doubles = (bytes) => [...new Float64Array(Uint8Array.from(bytes ?? []).buffer)];
  const histogram = (cell) => {
    const proto = h.written((buffer) => call("SamplerCellValue", cell, buffer));
    return [1, 2, 3, 4, 5, 6, 7].map((field) => doubles(h.pick(proto, field)[0]));
  };
  const buckets = call("NewExponentialBuckets", 1, 2, 3);
  const KINDS = {
    Counter: [2, (cell) => call("CounterCellIncrementBy", cell, 2), (cell) => call("CounterCellValue", cell)],
    IntGauge: [2, (cell) => call("IntGaugeCellSet", cell, -4), (cell) => call("IntGaugeCellValue", cell)],
    BoolGauge: [2, (cell) => call("BoolGaugeCellSet", cell, 1), (cell) => call("BoolGaugeCellValue", cell)],
    StringGauge: [
      4,
      (cell) => call("StringGaugeCellSet", cell, "né"),
      (cell) => h.text(h.written((buffer) => call("StringGaugeCellValue", cell, buffer))),
    ],
    Sampler: [2, (cell) => [-1, 1, 1.5, 100].map((value) => call("SamplerCellAdd", cell, value)), histogram],
  };
  for (const [kind, [most, change, read]] of Object.entries(KINDS)) {
    for (let count = 0; count <= most; count++) {
      const labels = ["a", "b", "c", "d"].slice(0, count);
      const make = () =>
        call(
          `New${kind}${count}`,
          `/test/${kind}${count}`,
          ...(kind === "Sampler" ? [buckets] : []),
          s,
          "help",
          ...labels,
        );
      const metric = make();
      const cell = (values) => call(`GetCell${kind}${count}`, metric, ...values);
      change(cell(labels));
      log(kind, count, h.code(), read(cell(labels)), read(cell(labels.map((label) => `${label}2`))));
      if (count === 0) log("the name again", make() !== null, h.code());
      call(`Delete${kind}${count}`, metric);
      if (count === 1) log("the name after deletion", make() !== null, h.code());
    }
  }
  call("DeleteBuckets", buckets);
};
