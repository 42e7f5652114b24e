// A function reaches a custom device whole, as one op under its own name.
import { customName, registerWrapper } from "../../kit/custom-devices.mjs";

export default async (c, log, h) => {
  const ctx = await h.context();
  const body = (g, input) => [h.node(g, "Square", "y", [h.node(g, "Neg", "n", [input])]), h.find(g, "n")];
  c.TFE_ContextAddFunction(ctx, h.func("twice", [c.TF_FLOAT], body), h.s);
  registerWrapper(c, log, h, ctx, customName(0));
  const x = c.TFE_TensorHandleCopyToDevice(h.handle([1, 2]), ctx, customName(0), h.s);
  log("placed by its input", await h.result("twice", [x], {}, null));
  log("placed by name", await h.result("twice", [h.handle([3])], {}, customName(0)));
};
