// An app as bundlers see it. It uses threads, a worker, code that loads on first use, and then every other entry of the package.
import * as tf from "eagerflow";
import { train } from "./train.js";

async function main() {
  const trained = await train(tf, new URLSearchParams(location.search).get("device"));
  const { result } = await tf.profile(() => tf.raw.MatrixInverse({ input: [[4]] }));
  await tf.io.saveSafetensors("ram://inverse", { result });
  const inverse = await (await tf.io.loadSafetensors("ram://inverse")).result.array();
  const worker = await tf.createWorker({ device: "CPU", threads: 1 });
  const inWorker = await result.to(worker).sqrt().array();
  await worker.close();
  const { entries } = await import("./entries.js");
  const emptyEntries = Object.keys(entries).filter((name) => Object.keys(entries[name]).length === 0);
  return {
    ...trained,
    inverse,
    inWorker,
    emptyEntries,
    isOneRuntime: entries["eagerflow/complete"].Tensor === tf.Tensor,
  };
}

main()
  .catch((error) => ({ error: `${error}\n${error.stack}` }))
  .then((outcome) => {
    document.body.append(Object.assign(document.createElement("output"), { textContent: JSON.stringify(outcome) }));
  });
