// All the computing happens in workers, so that the page stays responsive whatever it is given.
import { expose } from "comlink";
import { runCell } from "../../../bench/src/cell.ts";
import type { Job } from "../../../bench/src/job.ts";
import { openDevice } from "./device.ts";
import { readDigit, stopTraining, trainDigits } from "./digits.ts";
import { loadModel, runModel } from "./models.ts";

const calls = {
  openDevice,
  trainDigits,
  stopTraining,
  readDigit,
  loadModel,
  runModel,
  measure: (job: Job) => runCell({ ...job, libraryUrl: new URL("library/index.js", location.href).href }),
};
export type Calls = typeof calls;

expose(calls);
