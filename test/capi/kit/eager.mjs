// Shorthands for eager programs. They use the context that was made last, and pin ops to CPU:0.
import { fill } from "./basics.mjs";
import { encode } from "./wire.mjs";

const cpu = (index) => `/job:localhost/replica:0/task:0/device:CPU:${index}`;

export function eager(c, { s, code, failed, must, tensor, show, setAttrs }) {
  let current = null;

  async function context({ async = false, cpus = 1 } = {}) {
    const options = c.TFE_NewContextOptions();
    if (async) c.TFE_ContextOptionsSetAsync(options, 1);
    if (cpus > 1) {
      const config = encode([
        [
          1,
          [
            [1, "CPU"],
            [2, cpus],
          ],
        ],
      ]); // ConfigProto.device_count
      c.TFE_ContextOptionsSetConfig(options, config, config.length, s);
    }
    current = await c.TFE_NewContext(options, s);
    must("TFE_NewContext");
    c.TFE_DeleteContextOptions(options);
    return current;
  }
  function handle(...args) {
    const t = tensor(...args),
      h = c.TFE_NewTensorHandle(t, s);
    c.TF_DeleteTensor(t);
    return h;
  }
  /** A handle's value, or the code that resolving it gave. */
  async function read(h) {
    const t = await c.TFE_TensorHandleResolve(h, s);
    if (failed()) return code();
    const shown = show(t);
    c.TF_DeleteTensor(t);
    return shown;
  }
  /** An input that is an array is added as a list. */
  function op(name, inputs = [], attrs = {}, device = cpu(0)) {
    const o = c.TFE_NewOp(current, name, s);
    must(`TFE_NewOp ${name}`);
    if (device) c.TFE_OpSetDevice(o, device, s);
    for (const input of inputs) {
      if (Array.isArray(input)) c.TFE_OpAddInputList(o, input, input.length, s);
      else c.TFE_OpAddInput(o, input, s);
      must(`an input of ${name}`);
    }
    setAttrs("TFE_OpSetAttr", o, attrs);
    return o;
  }
  /** Executes and deletes an op. Gives its outputs, or null with the failure left in `s`. */
  function execute(o) {
    const outputs = fill(8),
      count = [outputs.length];
    c.TFE_Execute(o, outputs, count, s);
    c.TFE_DeleteOp(o);
    return failed() ? null : outputs.slice(0, count[0]);
  }
  function run(...args) {
    const outputs = execute(op(...args));
    must(args[0]);
    return outputs[0];
  }
  /** An op's outputs, or its code, whether executing, waiting or reading reported it. */
  async function outcome(o) {
    const outputs = execute(o),
      shown = [];
    if (!outputs) return code();
    if (!outputs.length) {
      await c.TFE_ContextAsyncWait(current, s);
      return code();
    }
    for (const h of outputs) {
      shown.push(await read(h));
      c.TFE_DeleteTensorHandle(h);
    }
    return shown.join(" ");
  }
  const variable = (name, dtype, shape, container = "") =>
    run("VarHandleOp", [], { dtype: { type: dtype }, shape: { shape }, shared_name: name, container });

  const result = (...args) => outcome(op(...args));

  return { cpu, context, handle, read, op, execute, run, outcome, result, variable };
}
