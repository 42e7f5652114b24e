// Mistakes that TFE_Execute can see without any value, and a context that carries on.
export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context(),
    f = h.handle([[1, 2, 3]]),
    i = h.handle([[1, 2, 3]], c.TF_INT32);
  const attempt = (label, ...args) => log(label, h.execute(h.op(...args)) === null, h.code());
  log("unknown op", c.TFE_NewOp(ctx, "NoSuchOp", s), h.code());
  attempt("mixed dtypes", "AddV2", [f, i]);
  attempt("too few inputs", "AddV2", [f]);
  attempt("missing attr", "Cast", [f]);
  attempt("inner dimensions", "MatMul", [f, f]);
  attempt("no broadcast", "AddV2", [f, h.handle([1, 2])]);
  attempt("rank", "MatMul", [h.handle([1]), f]);
  attempt("attr of the wrong kind", "MatMul", [f, f], { transpose_b: "yes" });
  attempt("dtype not allowed", "Sqrt", [h.handle([true], c.TF_BOOL)]);
  attempt("no error is left behind", "MatMul", [f, f], { transpose_b: true });
};
