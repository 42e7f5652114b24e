// Fits y = w * x by gradient descent, with a graph and a session. fit.c is the same program, line for line.
import * as c from "eagerflow/capi";

const status = c.TF_NewStatus();
const graph = c.TF_NewGraph();

function check() {
  if (c.TF_GetCode(status) !== c.TF_OK) throw new Error(c.TF_Message(status));
}

function scalar(value) {
  const tensor = c.TF_AllocateTensor(c.TF_FLOAT, null, 0, 4);
  new Float32Array(c.TF_TensorData(tensor).buffer)[0] = value;
  return tensor;
}

function finish(desc) {
  const output = { oper: c.TF_FinishOperation(desc, status), index: 0 };
  check();
  return output;
}

function source(type, name) {
  const desc = c.TF_NewOperation(graph, type, name);
  c.TF_SetAttrType(desc, "dtype", c.TF_FLOAT);
  c.TF_SetAttrShape(desc, "shape", null, 0);
  return finish(desc);
}

function binary(type, name, a, b) {
  const desc = c.TF_NewOperation(graph, type, name);
  c.TF_AddInput(desc, a);
  c.TF_AddInput(desc, b);
  return finish(desc);
}

const x = source("Placeholder", "x");
const y = source("Placeholder", "y");
const rate = source("Placeholder", "rate");
const w = source("VariableV2", "w");
const init = binary("Assign", "init", w, rate);
const loss = binary("SquaredDifference", "loss", binary("Mul", "guess", w, x), y);
const slope = [null];
c.TF_AddGradients(graph, [loss], 1, [w], 1, null, status, slope);
check();
const step = binary("AssignSub", "step", w, binary("Mul", "change", rate, slope[0]));

const options = c.TF_NewSessionOptions();
const session = await c.TF_NewSession(graph, options, status);
check();
const inputs = [x, y, rate];
const values = [scalar(2), scalar(6), scalar(0.1)];
for (let round = 0; round < 5; round++) {
  const results = [null];
  await c.TF_SessionRun(session, null, inputs, values, 3, [round ? step : init], results, 1, null, 0, null, status);
  check();
  console.log(`w = ${new Float32Array(c.TF_TensorData(results[0]).buffer)[0].toFixed(3)}`);
  c.TF_DeleteTensor(results[0]);
}

for (let i = 0; i < 3; i++) c.TF_DeleteTensor(values[i]);
await c.TF_CloseSession(session, status);
c.TF_DeleteSession(session, status);
c.TF_DeleteSessionOptions(options);
c.TF_DeleteGraph(graph);
c.TF_DeleteStatus(status);
