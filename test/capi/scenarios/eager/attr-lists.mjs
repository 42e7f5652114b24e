// Every setter, as seen in the serialised attributes, and the names that OpDefs have where Python has others.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const serialize = (op) => h.written((b) => c.TFE_OpAttrsSerialize(c.TFE_OpGetAttrs(op), b, s));
  const stored = (op, name) =>
    h.pick(
      h.pick(serialize(op), 2).find((entry) => h.texts(entry, 1)[0] === name),
      2,
    )[0];
  const attrs = {
    strings: { strings: ["a", "é"] },
    ints: { ints: [-1, 2n ** 62n + 1n] },
    floats: { floats: [1, 0.1] },
    bools: { bools: [1, 0] },
    types: { types: [c.TF_HALF, c.TF_STRING] },
    shapes: { shapes: [[2, -1], null, []] },
    shape: { shape: [3] },
    float: { float: 2 },
    string: "float32",
    func: { func: "body" },
  };
  const op = h.op("NoOp", [], attrs);
  for (const name of Object.keys(attrs)) log(name, stored(op, name));
  const body = h.op("LeakyRelu", [], { alpha: { float: 1 } });
  c.TFE_OpSetAttrFunction(op, "function", body);
  c.TFE_OpSetAttrFunctionList(op, "functions", [body, h.op("Neg"), body], 2);
  // The entries of a map come in no fixed order.
  const describe = (func) => [h.texts(func, 1), ...h.pick(func, 2).map(String).sort()];
  log("function", h.pick(stored(op, "function"), 10).map(describe));
  log("functions", h.pick(stored(op, "functions"), 1, 9).map(describe));

  const x = h.handle([[1, 2]]);
  const zero = h.handle(0, c.TF_INT32);
  log("an undeclared attr is ignored", await h.result("Neg", [x], { extra: 1 }));
  const twice = h.op("Unpack", [x], { num: 2, axis: 1 });
  c.TFE_OpSetAttrInt(twice, "axis", 0);
  log("set twice", stored(twice, "axis"));
  const squeeze = h.op("Squeeze", [h.handle([[1]])], { squeeze_dims: { ints: [0] } });
  log("squeeze_dims", c.TFE_OpGetAttrType(squeeze, "squeeze_dims", [0], s), stored(squeeze, "squeeze_dims"));
  log("Squeeze", await h.outcome(squeeze));
  c.TFE_OpNameGetAttrType(ctx, "Squeeze", "axis", [0], s);
  log("Python's name for it", h.code(), await h.result("Squeeze", [h.handle([[1]])], { axis: { ints: [0] } }));
  const sum = h.op("Sum", [x, zero]);
  log("reduction_indices", c.TFE_OpGetInputLength(sum, "reduction_indices", s), h.code());
  log("Python's name for that", c.TFE_OpGetInputLength(sum, "axis", s), h.code());
  c.TFE_OpNameGetAttrType(ctx, "NoSuchOp", "T", [0], s);
  log("an attr of no op", h.code());
  c.TFE_OpSetAttrValueProto(sum, "keep_dims", Uint8Array.of(255), 1, s);
  log("not an AttrValue", h.code());
  c.TFE_OpSetAttrShape(sum, "shape", h.fill(255, 1), 255, s);
  log("too many dimensions", h.code());
  log("an int for a float", await h.result("LeakyRelu", [x], { alpha: 1 }));
  log("a float for an int", await h.result("Unpack", [x], { num: 1, axis: { float: 0 } }));
  log("ints for a shape", await h.result("EnsureShape", [x], { shape: { ints: [1, 2] } }));
  log("a string for a type", await h.result("Cast", [x], { DstT: "int32" }));

  const again = h.op("Neg", [x]);
  log("the input is the handle that was given", c.TFE_OpGetFlatInput(again, 0, s) === x);
  c.TFE_Execute(again, [null], [1], s);
  log("inputs after executing", c.TFE_OpGetFlatInputCount(again, s));
  c.TFE_OpAddInput(again, x, s);
  log("executed again", await h.outcome(again));
};
