// One task of a cluster, which lends this process's CPU and GPU.
import { parseArgs } from "node:util";
import * as tf from "eagerflow";
import { deviceOption, InputError, runCommand } from "../command.ts";

await runCommand("cluster/serve.ts [--device CPU|GPU] TASK HOST:PORT HOST:PORT ...", async () => {
  const { values, positionals } = parseArgs({ options: { device: { type: "string" } }, allowPositionals: true });
  const [task, ...addresses] = positionals;
  if (!/^\d+$/.test(task)) throw new InputError("give this task's number, and then every task's address");
  await tf.init({ device: deviceOption(values.device) });
  const server = await tf.startServer({ cluster: { worker: addresses }, task: Number(task) });
  console.log(`task ${task} is listening on ${server.address}`);
  await server.join();
});
