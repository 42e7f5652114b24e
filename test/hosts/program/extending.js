import { cancellable, loadLibrary } from "/library/extend.js";
import * as tf from "/library/index.js";

await tf.init({ device: new URL(import.meta.url).searchParams.get("device") });
await tf.preload();
const { ops, exports } = await loadLibrary("project/marked-op.js");
const values = await exports.marked({ x: [1, 2] }).array();
const [endless] = cancellable(AbortSignal.timeout(100), () =>
  tf.whileLoop(
    (y) => y.greater(0),
    (y) => [y.abs()],
    [tf.scalar(1)],
  ),
);
const stop = await endless.data().catch((error) => error.code);
document.body.appendChild(document.createElement("output")).textContent = JSON.stringify({ ops, values, stop });
