// What each kind of spec string becomes in the OpDef.
export default async (c, log, h) => {
  const { s } = h;
  const builder = c.TF_NewOpDefinitionBuilder("Everything");
  const inputs = ["a: T", "b : N*int32", "c: M * T", "d: Ts", "e: Ref(float)", "f: half"];
  const attrs = [
    "T: realnumbertype = DT_DOUBLE",
    "N: int",
    "M: int >= 0",
    "Ts: list(type)",
    "U: {numbertype, bool, string}",
    "some: list({int32, float}) >= 2",
    `words: list({"a", 'b'}) = ['b']`,
    "text: string = 'it\\'s'",
    "low: int >= -1 = 3",
    "rate: float = 1e-3",
    "on: bool = true",
    "size: shape = { dim { size: 2 } dim { size: -1 } }",
    "any: shape = { unknown_rank: true }",
    "none: list(shape) = []",
    "start: tensor = { dtype: DT_INT32 int_val: 5 }",
    "f2: func",
  ];
  for (const spec of inputs) c.TF_OpDefinitionBuilderAddInput(builder, spec);
  c.TF_OpDefinitionBuilderAddOutput(builder, "out: Ref(T)");
  for (const spec of attrs) c.TF_OpDefinitionBuilderAddAttr(builder, spec);
  c.TF_OpDefinitionBuilderSetIsAggregate(builder, true);
  c.TF_OpDefinitionBuilderSetAllowsUninitializedInput(builder, true);
  c.TF_OpDefinitionBuilderDeprecated(builder, 4, "use Nothing");
  c.TF_RegisterOpDefinition(builder, s);
  log("registered", h.code());
  const opDef = (name) => h.pick(h.taken(c.TF_GetAllOpList()), 1).find((op) => h.texts(op, 1)[0] === name);
  const def = opDef("Everything");
  for (const arg of [...h.pick(def, 2), ...h.pick(def, 3)]) {
    log(...h.texts(arg, 1), h.pick(arg, 3), h.texts(arg, 4), h.texts(arg, 5), h.texts(arg, 6), h.pick(arg, 16));
  }
  for (const attr of h.pick(def, 4)) {
    log(...h.texts(attr, 1), h.texts(attr, 2), h.pick(attr, 3), h.pick(attr, 5), h.pick(attr, 6), h.pick(attr, 7));
  }
  const flags = (op) => [16, 17, 18, 19].map((field) => h.pick(op, field));
  log("flags", flags(def), "deprecation", h.pick(def, 8, 1), h.texts(def, 8, 2));

  const off = c.TF_NewOpDefinitionBuilder("SetToFalse");
  for (const flag of ["IsAggregate", "IsStateful", "IsCommutative", "AllowsUninitializedInput"]) {
    c[`TF_OpDefinitionBuilderSet${flag}`](off, false);
  }
  c.TF_RegisterOpDefinition(off, s);
  log("setters given false", flags(opDef("SetToFalse")));
  log("no shape function", h.node(c.TF_NewGraph(), "SetToFalse", "n") !== null, h.code());

  const holder = c.TF_NewOpDefinitionBuilder("TakesResource");
  c.TF_OpDefinitionBuilderAddInput(holder, "r: resource");
  c.TF_RegisterOpDefinition(holder, s);
  log("a resource makes it stateful", c.TF_OpIsStateful("TakesResource", s));

  const old = c.TF_NewOpDefinitionBuilder("Old");
  c.TF_OpDefinitionBuilderDeprecated(old, 4, "use New");
  c.TF_OpDefinitionBuilderSetShapeInferenceFunction(old, () => {});
  c.TF_RegisterOpDefinition(old, s);
  log("a deprecated op in a graph", h.node(c.TF_NewGraph(), "Old", "n") !== null, h.code());

  c.TF_DeleteOpDefinitionBuilder(c.TF_NewOpDefinitionBuilder("Abandoned"));
  log("abandoned", c.TF_OpIsStateful("Abandoned", s), h.code());
  for (const name of ["AddV2", "Assign", "RefSwitch", "ApplyAdam", "VariableV2", "Empty"]) {
    const op = opDef(name);
    log(name, flags(op), ...[2, 3].map((side) => h.pick(op, side).map((arg) => h.pick(arg, 16).length)));
  }
};
