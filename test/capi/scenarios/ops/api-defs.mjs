// An ApiDefMap starts from the OpDefs, and takes overrides as text until it is first read.
export default async (c, log, h) => {
  const { s } = h;
  const float = (name, description = "") => [
    [1, name],
    [2, description],
    [3, 1],
  ];
  const op = [
    [1, "Mix"],
    [2, float("a", "first")],
    [2, float("b")],
    [3, float("out")],
    [
      4,
      [
        [1, "n"],
        [2, "int"],
        [3, [[3, 2]]],
      ],
    ],
    [5, "Mixes `a`."],
    [6, "Old."],
  ];
  const fresh = () => c.TF_NewApiDefMap(h.buffer(h.encode([[1, op]])), s);
  const put = (map, text) => {
    c.TF_ApiDefMapPut(map, text, h.utf8(text).length, s);
    return h.code();
  };
  const show = (label, map) => {
    const def = h.taken(c.TF_ApiDefMapGet(map, "Mixture", 3, s));
    const parts = (field, text) =>
      h.pick(def, field).map((part) => [1, 2, text].flatMap((inner) => h.texts(part, inner)));
    log(
      label,
      h.texts(def, 1),
      h.pick(def, 2),
      h.texts(def, 3, 1),
      parts(4, 3),
      parts(5, 3),
      parts(6, 4),
      h.pick(def, 6, 3, 3),
    );
    log("text", h.texts(def, 7), h.texts(def, 8), h.texts(def, 11));
  };
  const plain = fresh();
  show("from the OpDef", plain);
  log("unknown", c.TF_ApiDefMapGet(plain, "Other", 5, s), h.code());
  log("put after get", put(plain, 'op { graph_op_name: "Mix" }'));
  c.TF_DeleteApiDefMap(plain);

  const map = fresh();
  log("not text", put(map, "op {"));
  log("unknown op", put(map, 'op { graph_op_name: "Other" }'));
  log("unknown input", put(map, 'op { graph_op_name: "Mix" in_arg { name: "z" } }'));
  log("short order", put(map, 'op { graph_op_name: "Mix" arg_order: "a" }'));
  const override = `op {
    graph_op_name: "Mix"
    visibility: HIDDEN
    endpoint { name: "math.mix" }
    in_arg { name: "a" rename_to: "left" }
    out_arg { name: "out" description: "Has \`a\` in it." }
    attr { name: "n" rename_to: "count" default_value { i: 5 } }
    arg_order: ["b", "a"]
    description_prefix: "Before."
    description_suffix: <<END
After "\`n\`",
on two lines.
END
  }`;
  log("override", put(map, override));
  show("merged", map);
  log("not an OpList", c.TF_NewApiDefMap(h.buffer(Uint8Array.of(255)), s), h.code());

  const check = (name, device, set) => {
    const builder = c.TF_NewAttrBuilder(name);
    set?.(builder);
    c.TF_AttrBuilderCheckCanRunOnDevice(builder, device, s);
    c.TF_DeleteAttrBuilder(builder);
    return h.code();
  };
  h.defineOp("Many", { inputs: ["x: Ts"], attrs: ["Ts: list(type)"] });
  h.defineKernel("Many", { compute() {}, configure: (b) => c.TF_KernelBuilder_TypeConstraint(b, "Ts", c.TF_FLOAT, s) });
  const types =
    (...list) =>
    (builder) =>
      c.TF_AttrBuilderSetTypeList(builder, "Ts", list, list.length);
  log(
    "lists",
    check("Many", "CPU", types(c.TF_FLOAT, c.TF_FLOAT)),
    check("Many", "CPU", types(c.TF_FLOAT, c.TF_INT32)),
  );
  log(
    "elsewhere",
    check("Many", "GPU", types(c.TF_FLOAT)),
    check("NoSuchOp", "CPU"),
    check("Many", "CPU"),
    check("Neg", "CPU"),
  );
  log("no such input", c.TF_GetNumberAttrForOpListInput("AddN", 1, s), h.code());
};
