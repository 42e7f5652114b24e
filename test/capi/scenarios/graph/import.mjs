// Export a GraphDef, and import it with a prefix, an input map and return values.
export default async (c, log, h) => {
  const { s } = h;
  const source = c.TF_NewGraph(),
    x = h.placeholder(source, "x", [2]);
  h.node(source, "Mul", "y", [x, h.constant(source, "k", 3)]);
  const bytes = h.written((b) => c.TF_GraphToGraphDef(source, b, s)),
    def = h.buffer(bytes);
  log(
    "exported",
    h.pick(bytes, 1).map((node) => `${h.texts(node, 1)}=${h.texts(node, 2)}(${h.texts(node, 3)})`),
  );
  const g = c.TF_NewGraph(),
    plain = c.TF_NewImportGraphDefOptions();
  c.TF_GraphImportGraphDef(g, def, plain, s);
  log("plain", h.code(), h.names(g), h.shape(g, h.find(g, "y")));
  c.TF_GraphImportGraphDef(g, def, plain, s);
  log("names collide", h.code(), h.names(g));

  const options = c.TF_NewImportGraphDefOptions();
  c.TF_ImportGraphDefOptionsSetPrefix(options, "again");
  c.TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, h.find(g, "y"));
  c.TF_ImportGraphDefOptionsAddInputMapping(options, "ghost", 2, h.find(g, "y"));
  for (const name of ["y", "x"]) c.TF_ImportGraphDefOptionsAddReturnOutput(options, name, 0);
  c.TF_ImportGraphDefOptionsAddReturnOperation(options, "k");
  const results = c.TF_GraphImportGraphDefWithResults(g, def, options, s),
    count = [0],
    outputs = [null],
    opers = [null],
    missing = [null],
    indexes = [null];
  log("prefixed", h.code(), h.names(g));
  c.TF_ImportGraphDefResultsReturnOutputs(results, count, outputs);
  log("outputs", count, outputs[0].map(h.label));
  c.TF_ImportGraphDefResultsReturnOperations(results, count, opers);
  log(
    "operations",
    count,
    opers[0].map((oper) => c.TF_OperationName(oper)),
  );
  c.TF_ImportGraphDefResultsMissingUnusedInputMappings(results, count, missing, indexes);
  log("unused mappings", count, missing[0], indexes[0]);
  log("run", await h.fetch(await h.session(g), [outputs[0][0]], [[h.find(g, "x"), h.tensor([1, 2])]]));
  c.TF_DeleteImportGraphDefResults(results);
  c.TF_DeleteImportGraphDefOptions(options);
};
