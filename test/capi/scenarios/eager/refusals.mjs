// What adding an input refuses, and what only executing does.
export default async (c, log, h) => {
  const { s } = h;
  await h.context();
  const [f, i] = [h.handle([1, 2]), h.handle([1, 2], c.TF_INT32)];
  const add = (op, inputs) =>
    inputs.map((input) => {
      if (Array.isArray(input)) c.TFE_OpAddInputList(op, input, input.length, s);
      else c.TFE_OpAddInput(op, input, s);
      return h.code();
    });
  const attempt = async (label, name, inputs, attrs) => {
    const op = h.op(name, [], attrs);
    log(label, add(op, inputs), await h.outcome(op));
  };
  await attempt("one too many", "Neg", [f, f]);
  await attempt("one too few", "AddV2", [f]);
  await attempt("T against the input", "Neg", [f], { T: { type: c.TF_INT32 } });
  await attempt("a mixed list", "AddN", [[f, i]]);
  await attempt("N against the list", "AddN", [[f, f]], { N: 3 });
  await attempt("a list one by one", "AddN", [f, f]);
  await attempt("the same, with its attrs", "AddN", [f, f], { N: 2, T: { type: c.TF_FLOAT } });
  await attempt("a list where one input goes", "Neg", [[f]]);
  await attempt("a dtype not allowed", "Sqrt", [i]);
  await attempt("an attr below its minimum", "Unpack", [f], { num: -1 });
  await attempt("a choice not allowed", "MirrorPad", [f, h.handle([[1, 1]], c.TF_INT32)], { mode: "WRAP" });
  const reused = h.op("Neg", [f]);
  c.TFE_Execute(reused, [null], [1], s);
  log("reused with another dtype", add(reused, [i]), await h.outcome(reused));
};
