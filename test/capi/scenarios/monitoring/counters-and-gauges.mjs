// Each set of label values has its own cell.
export default async (c, log, h) => {
  const { s } = h;
  const plain = c.TFE_MonitoringNewCounter0("/test/plain", s, "no labels"),
    cell = c.TFE_MonitoringGetCellCounter0(plain);
  log("new", h.code(), c.TFE_MonitoringCounterCellValue(cell));
  c.TFE_MonitoringCounterCellIncrementBy(cell, 2);
  c.TFE_MonitoringCounterCellIncrementBy(c.TFE_MonitoringGetCellCounter0(plain), 3n);
  log("incremented", c.TFE_MonitoringCounterCellValue(cell));
  c.TFE_MonitoringDeleteCounter0(plain);
  const labelled = c.TFE_MonitoringNewCounter2("/test/labelled", s, "two labels", "op", "device");
  c.TFE_MonitoringCounterCellIncrementBy(c.TFE_MonitoringGetCellCounter2(labelled, "a", "bc"), 7);
  log(
    "labels",
    [
      ["a", "bc"],
      ["ab", "c"],
      ["bc", "a"],
    ].map((l) => c.TFE_MonitoringCounterCellValue(c.TFE_MonitoringGetCellCounter2(labelled, ...l))),
  );
  const level = c.TFE_MonitoringGetCellIntGauge1(c.TFE_MonitoringNewIntGauge1("/test/level", s, "", "tank"), "left");
  c.TFE_MonitoringIntGaugeCellSet(level, 5);
  c.TFE_MonitoringIntGaugeCellSet(level, -3);
  log("int gauge", c.TFE_MonitoringIntGaugeCellValue(level));
  const on = c.TFE_MonitoringGetCellBoolGauge0(c.TFE_MonitoringNewBoolGauge0("/test/on", s, ""));
  const initially = c.TFE_MonitoringBoolGaugeCellValue(on);
  c.TFE_MonitoringBoolGaugeCellSet(on, true);
  log("bool gauge", initially, c.TFE_MonitoringBoolGaugeCellValue(on));
};
