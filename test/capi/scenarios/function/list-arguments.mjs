// Functions whose attrs give the length or the dtypes of an argument.
const [NAME, TYPE_ATTR, NUMBER_ATTR, TYPE_LIST_ATTR, PLACEHOLDER] = [1, 4, 5, 6, 9];
const fields = (record) => Object.entries(record).map(([field, value]) => [Number(field), value]);
const repeated = (field, items) => items.map((item) => [field, item]);
const pairs = (record) => Object.entries(record).map(([key, value]) => fields({ 1: key, 2: value }));

const one = (name) => fields({ [NAME]: name, [TYPE_ATTR]: "T" });
const counted = (name) => fields({ [NAME]: name, [TYPE_ATTR]: "T", [NUMBER_ATTR]: "N" });
const typed = (name) => fields({ [NAME]: name, [TYPE_LIST_ATTR]: "T" });

/** A NodeDef, whose attrs are those of its function. */
function node(name, op, inputs, attrs) {
  const placeholders = Object.entries(attrs).map(([key, source]) => [key, [[PLACEHOLDER, source]]]);
  return [[1, name], [2, op], ...repeated(3, inputs), ...repeated(5, pairs(Object.fromEntries(placeholders)))];
}

function definition(name, inputs, outputs, attrs, nodes, results) {
  const signature = [[1, name], ...repeated(2, inputs), ...repeated(3, outputs), ...repeated(4, pairs(attrs))];
  return [[1, signature], ...repeated(3, nodes), ...repeated(4, pairs(results))];
}

export default async (c, log, h) => {
  const { s } = h;
  const ctx = await h.context();
  const g = c.TF_NewGraph();
  const add = (...parts) => {
    const bytes = h.encode(definition(...parts));
    c.TFE_ContextAddFunctionDef(ctx, bytes, bytes.length, s);
    c.TF_GraphCopyFunction(g, c.TF_FunctionImportFunctionDef(bytes, bytes.length, s), null, s);
  };
  const [sized, same] = [
    { N: "int", T: "type" },
    { N: "N", T: "T" },
  ];
  add("total", [counted("xs")], [one("y")], sized, [node("sum", "AddN", ["xs"], same)], { y: "sum:sum:0" });
  add("second", [counted("xs"), one("z")], [one("y")], sized, [node("d", "Sub", ["xs:1", "z"], { T: "T" })], {
    y: "d:z:0",
  });
  add("rows", [one("x")], [counted("ys"), one("again")], sized, [node("u", "Unpack", ["x"], { num: "N", T: "T" })], {
    ys: "u:output",
    again: "x",
  });
  add("copies", [typed("xs")], [typed("ys")], { T: "list(type)" }, [node("i", "IdentityN", ["xs"], { T: "T" })], {
    ys: "i:output",
  });
  add("nested", [one("x")], [one("y")], sized, [node("r", "rows", ["x"], same), node("t", "total", ["r:ys"], same)], {
    y: "t:y:0",
  });

  const T = { type: c.TF_FLOAT };
  const handles = (...values) => values.map((value) => h.handle(value));
  log(
    "no eager call",
    await h.result("total", handles(1, 2), { N: 2, T }),
    await h.result("rows", handles([1, 2]), { N: 2, T }),
  );
  log("nested", await h.result("nested", handles([1, 2, 4]), { N: 3, T }));

  const rows = h.node(g, "rows", "split", [h.constant(g, "x", [3, 4])], { N: 2 });
  const parts = [0, 1].map((index) => ({ oper: rows.oper, index }));
  log("outputs", c.TF_OperationNumOutputs(rows.oper), c.TF_OperationOutputListLength(rows.oper, "ys", s));
  log("in a graph", await h.fetch(await h.session(g), [h.node(g, "total", "joined", [parts]), parts[1]]));
  const item = h.node(g, "second", "item", [parts, h.constant(g, "z", 1)]);
  const { oper } = h.node(g, "copies", "mixed", [[parts[0], h.constant(g, "wide", 5, c.TF_INT64)]]);
  log("items", await h.fetch(await h.session(g), [item, { oper, index: 1 }, { oper: rows.oper, index: 2 }]));
};
