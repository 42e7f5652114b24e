// Lists of inputs set N and T, and the lengths of arguments follow.
export default async (c, log, h) => {
  const { s } = h;
  await h.context();
  const a = h.handle([1, 2]),
    b = h.handle([3]),
    axis = h.handle(0, c.TF_INT32);
  const concat = h.op("ConcatV2", [[a, b, a], axis]);
  log(
    "ConcatV2 lengths",
    c.TFE_OpGetInputLength(concat, "values", s),
    c.TFE_OpGetInputLength(concat, "axis", s),
    c.TFE_OpGetOutputLength(concat, "output", s),
    h.code(),
  );
  log("no such input", c.TFE_OpGetInputLength(concat, "nope", s), h.code());
  log("no such output", c.TFE_OpGetOutputLength(concat, "nope", s), h.code());
  log("flat count", c.TFE_OpGetFlatInputCount(concat, s));
  log("ConcatV2", await h.outcome(concat));
  const mixed = h.op("IdentityN", [[a, axis]]);
  log("IdentityN", c.TFE_OpGetOutputLength(mixed, "output", s), await h.outcome(mixed));
  const split = h.op("Split", [axis, a]);
  log("before num_split", c.TFE_OpGetOutputLength(split, "output", s), h.code());
  c.TFE_OpSetAttrInt(split, "num_split", 2);
  log("after num_split", c.TFE_OpGetOutputLength(split, "output", s), await h.outcome(split));
  log("a list added one by one", await h.result("AddN", [a, a, a], { N: 3, T: { type: c.TF_FLOAT } }));
  log("mixed dtypes in a list", await h.result("AddN", [[b, axis]]));
};
