// TF_FinishOperation reports every mistake, and a refused node leaves no trace.
export default async (c, log, h) => {
  const g = c.TF_NewGraph(),
    f = h.placeholder(g, "f", [2, 3]),
    i = h.placeholder(g, "i", [2, 3], c.TF_INT32);
  const attempt = (label, ...args) => log(label, h.node(g, ...args) !== null, h.code());
  attempt("unknown op", "NoSuchOp", "n", []);
  attempt("name in use", "Neg", "f", [f]);
  attempt("mixed dtypes", "AddV2", "n", [f, i]);
  attempt("too few inputs", "AddV2", "n", [f]);
  attempt("too many inputs", "Neg", "n", [f, f]);
  attempt("no such output", "Neg", "n", [{ oper: f.oper, index: 1 }]);
  attempt("missing attr", "Cast", "n", [f]);
  attempt("dtype not allowed", "Sqrt", "n", [i]);
  attempt("attr of the wrong kind", "MatMul", "n", [f, f], { transpose_a: 1 });
  attempt("attr below its minimum", "Unpack", "n", [f], { num: -1 });
  attempt("shapes disagree", "MatMul", "n", [f, f]);
  attempt("a list where one input goes", "Neg", "n", [[f, f]]);
  log("names", h.names(g));
  attempt("the name is still free", "MatMul", "n", [f, f], { transpose_a: true });
};
