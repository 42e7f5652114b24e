// What a shape function can ask and build, with known and unknown parts.
export default async (c, log, h) => {
  let body;
  h.defineOp("Probe", {
    inputs: ["x: T", "other: T"],
    outputs: ["y: T", "z: T"],
    attrs: ["T: type", "n: int = 1"],
    shapeFn(ctx, status) {
      const x = c.TF_NewShapeHandle();
      const y = c.TF_NewShapeHandle();
      c.TF_ShapeInferenceContextGetInput(ctx, 0, x, status);
      const result = body(ctx, x, y, status) ?? y;
      if (!h.failed(status)) c.TF_ShapeInferenceContextSetOutput(ctx, 0, result, status);
      for (const handle of new Set([x, y, result])) c.TF_DeleteShapeHandle(handle);
    },
  });
  const probe = (label, shapes, given) => {
    body = given;
    const outcomes = shapes.map((shape) => {
      const g = c.TF_NewGraph();
      const x = h.placeholder(g, "x", shape);
      return h.shape(g, h.node(g, "Probe", "probe", [x, x]));
    });
    log(label, outcomes);
  };
  const SHAPES = [[2, -1, 4], [5], [], null];
  for (const name of ["WithRank", "WithRankAtLeast", "WithRankAtMost"]) {
    probe(name, SHAPES, (ctx, x, y, status) => c[`TF_ShapeInferenceContext${name}`](ctx, x, 1, y, status));
  }
  for (const [start, end] of [
    [1, 3],
    [0, -1],
    [-2, 99],
    [2, 1],
    [-9, 1],
    [0, 2n ** 63n - 1n],
  ]) {
    probe(`Subshape ${start} ${end}`, SHAPES, (ctx, x, y, status) =>
      c.TF_ShapeInferenceContextSubshape(ctx, x, start, end, y, status),
    );
  }
  probe("Concatenate", SHAPES, (ctx, x, y, status) => {
    c.TF_ShapeInferenceContextConcatenateShapes(ctx, x, c.TF_ShapeInferenceContextVectorFromSize(ctx, 7), y, status);
  });
  probe("Scalar", [null], (ctx) => c.TF_ShapeInferenceContextScalar(ctx));
  probe("rank and dimensions", SHAPES, (ctx, x) => {
    const dimension = c.TF_NewDimensionHandle();
    const sizes = [0, 1, -1]
      .filter((axis) => Math.abs(axis) < c.TF_ShapeInferenceContextRank(ctx, x))
      .map((axis) => {
        c.TF_ShapeInferenceContextDim(ctx, x, axis, dimension);
        return c.TF_DimensionHandleValueKnown(dimension) ? c.TF_DimensionHandleValue(dimension) : "?";
      });
    c.TF_DeleteDimensionHandle(dimension);
    log("asked", c.TF_ShapeInferenceContextRankKnown(ctx, x), c.TF_ShapeInferenceContextRank(ctx, x), sizes);
    return x;
  });
  probe("attrs and ranges", [[1]], (ctx, x, y) => {
    const status = c.TF_NewStatus();
    const type = [0];
    for (const name of ["T", "n", "absent"]) {
      c.TF_ShapeInferenceContext_GetAttrType(ctx, name, type, status);
      log(name, type, h.code(status));
    }
    for (const index of [2, 5]) {
      c.TF_ShapeInferenceContextGetInput(ctx, index, y, status);
      const got = h.code(status);
      c.TF_ShapeInferenceContextSetOutput(ctx, index, x, status);
      log("out of range", c.TF_ShapeInferenceContextNumInputs(ctx), got, h.code(status));
    }
    return x;
  });
  probe("its own failure", [[1]], (_ctx, _x, _y, status) => c.TF_SetStatus(status, c.TF_OUT_OF_RANGE, "no"));

  let calls = 0;
  body = (_, x) => {
    calls++;
    return x;
  };
  h.defineKernel("Probe", {
    compute(_, ctx) {
      for (const i of [0, 1]) h.kernelOutput(ctx, i, [1], Float32Array.of(i));
    },
  });
  await h.context();
  log("eager calls do not ask", await h.result("Probe", [h.handle([1, 2]), h.handle(3)]), calls);
  const list = c.TF_NewShapeAndTypeList(2);
  const out = [null];
  c.TF_ShapeAndTypeListSetShape(list, 0, [3, -1], 2);
  c.TF_ShapeAndTypeListSetShape(list, 1, null, 0);
  c.TF_ShapeAndTypeListSetDtype(list, 0, c.TF_DOUBLE);
  log(
    "list",
    list.num_items,
    list.items.map((item) => [item.num_dims, item.dtype]),
  );
  body = (ctx, x, _y, status) => {
    c.TF_ShapeInferenceContextSetUnknownShape(ctx, status);
    return x;
  };
  c.TFE_InferShapes(h.op("Probe", [], { T: { type: c.TF_FLOAT }, n: 1 }), list, null, null, null, out, null, h.s);
  log(
    "TFE_InferShapes",
    h.code(),
    out[0].items.map((item) => [item.num_dims, item.dims, item.dtype]),
  );
  const fill = { T: { type: c.TF_FLOAT }, index_type: { type: c.TF_INT32 } };
  const [shapes, spelled] = [c.TF_NewShapeAndTypeList(2), c.TF_NewShapeAndTypeList(1)];
  c.TF_ShapeAndTypeListSetShape(shapes, 0, [2], 1);
  c.TF_ShapeAndTypeListSetShape(shapes, 1, null, 0);
  c.TF_ShapeAndTypeListSetShape(spelled, 0, [4, -1], 2);
  c.TFE_InferShapes(h.op("Fill", [], fill), shapes, null, null, null, out, null, h.s);
  log(
    "Fill",
    h.code(),
    out[0].items.map((item) => item.dims),
  );
  c.TFE_InferShapes(h.op("Fill", [], fill), shapes, null, spelled, null, out, null, h.s);
  log(
    "Fill, given its input as a shape",
    h.code(),
    out[0].items.map((item) => item.dims),
  );
  c.TF_ShapeAndTypeListSetShape(shapes, 0, [3, 2], 2);
  c.TF_ShapeAndTypeListSetShape(shapes, 1, [2, 5], 2);
  c.TFE_InferShapes(h.op("MatMul"), shapes, null, null, null, out, null, h.s);
  log(
    "no attrs",
    h.code(),
    out[0].items.map((item) => item.dims),
  );
};
