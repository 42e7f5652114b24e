// The C API's servers, clusters and coordination, with every task in this process.
import { tensor, withAmbient } from "@eagerflow/core/runtime";
import * as c from "eagerflow/capi";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { reduceToAll } from "../../packages/core/src/parallel/collectives.ts";

const status = c.TF_NewStatus();
const text = (buffer) => new TextDecoder().decode(buffer.data);
const taskName = (index) => `/job:worker/replica:0/task:${index}`;
afterEach(() => c.TF_SetStatus(status, c.TF_OK, ""));

function ok(result) {
  expect([c.TF_GetCode(status), c.TF_Message(status)]).toEqual([c.TF_OK, ""]);
  return result;
}

function expectFailure(code, message, given = status) {
  expect([c.TF_GetCode(given), c.TF_Message(given)]).toEqual([code, expect.stringContaining(message)]);
}

const ports = (count) => Promise.all(Array.from({ length: count }, () => c.TF_PickUnusedPortOrDie()));

/** The `proto` and `proto_len` of a task's ServerDef. */
function serverDef(taskPorts, index, config = "") {
  const tasks = taskPorts.map((port, key) => `tasks { key: ${key} value: "127.0.0.1:${port}" }`).join(" ");
  const source = `cluster { job { name: "worker" ${tasks} } } job_name: "worker" task_index: ${index} protocol: "grpc"
    default_session_config { device_count { key: "GPU" value: 0 } ${config} }`;
  const { data, length } = ok(c.TFE_GetServerDef(source, status));
  return [data, length];
}

async function newContext() {
  const options = c.TFE_NewContextOptions();
  const noGpu = new Uint8Array([10, 7, 10, 3, ...new TextEncoder().encode("GPU"), 16, 0]);
  c.TFE_ContextOptionsSetConfig(options, noGpu, noGpu.length, status);
  const context = ok(await c.TFE_NewContext(options, status));
  onTestFinished(() => c.TFE_DeleteContext(context));
  return context;
}

async function startServer(definition) {
  const server = ok(await c.TF_NewServer(...definition, status));
  onTestFinished(() => c.TF_DeleteServer(server));
  ok(await c.TF_ServerStart(server, status));
  return server;
}

function deviceNames(context) {
  const list = c.TFE_ContextListDevices(context, status);
  return Array.from({ length: c.TF_DeviceListCount(list) }, (_, index) => c.TF_DeviceListName(list, index, status));
}

function matrix() {
  const tensor = c.TF_NewTensor(c.TF_FLOAT, [2, 2], 2, new Float32Array([1, 2, 3, 4]), 16, null, null);
  return c.TFE_NewTensorHandle(tensor, status);
}

function square(context, handle, task) {
  const op = c.TFE_NewOp(context, "MatMul", status);
  for (const _ of [0, 1]) c.TFE_OpAddInput(op, handle, status);
  c.TFE_OpSetDevice(op, `${taskName(task)}/device:CPU:0`, status);
  const results = [null];
  if (c.TF_GetCode(status) === c.TF_OK) c.TFE_Execute(op, results, [1], status);
  return results[0];
}

async function valuesOf(handle) {
  const bytes = c.TF_TensorData(ok(await c.TFE_TensorHandleResolve(handle, status)));
  return [...new Float32Array(bytes.slice().buffer)];
}

test("a server starts, is joined and stops, and bad definitions are refused", async () => {
  const [port] = await ports(1);
  const server = await startServer(serverDef([port], 0));
  expect(c.TF_ServerTarget(server)).toBe(`grpc://127.0.0.1:${port}`);
  const joined = vi.fn();
  const joining = c.TF_ServerJoin(server, c.TF_NewStatus()).then(joined);
  await c.TF_ServerStart(ok(await c.TF_NewServer(...serverDef([port], 0), status)), status);
  expectFailure(c.TF_ALREADY_EXISTS, String(port));
  expect(joined).not.toHaveBeenCalled();
  ok(await c.TF_ServerStop(server, status));
  await joining;
  await c.TF_ServerStart(server, status);
  expectFailure(c.TF_FAILED_PRECONDITION, "stopped");
  expect(await c.TF_NewServer(...serverDef([port], 4), status)).toBeNull();
  expectFailure(c.TF_INVALID_ARGUMENT, "task:4");
  expect(await c.TF_NewServer(new Uint8Array([255]), 1, status)).toBeNull();
  expectFailure(c.TF_INVALID_ARGUMENT, "ServerDef");
  expect(c.TFE_GetServerDef("clusters {", status)).toBeNull();
  expectFailure(c.TF_INTERNAL, "clusters");
});

test("a ServerDef adds devices; an update keeps the survivors' tensors, and setting one drops them", async () => {
  const all = await ports(3);
  const pair = all.slice(0, 2);
  const context = await newContext();
  await startServer(serverDef(all, 1));
  await c.TFE_ContextUpdateServerDef(context, 0, ...serverDef(pair, 0), status);
  expectFailure(c.TF_INVALID_ARGUMENT, "set one first");
  ok(await c.TFE_ContextSetServerDef(context, 0, ...serverDef(pair, 0), status));
  expect(deviceNames(context)).toEqual([0, 1].map((task) => `${taskName(task)}/device:CPU:0`));
  const id = c.TFE_GetContextId(context);
  const kept = ok(square(context, matrix(), 1));
  expect([id === 0n, c.TFE_TensorHandleDeviceName(kept, status)]).toEqual([false, `${taskName(1)}/device:CPU:0`]);

  await c.TFE_ContextUpdateServerDefWithTimeout(context, 0, ...serverDef(all, 0), 200, status);
  expectFailure(c.TF_UNAVAILABLE, taskName(2));
  const third = await startServer(serverDef(all, 2));
  ok(await c.TFE_ContextUpdateServerDef(context, 0, ...serverDef(all, 0), status));
  const moved = ok(c.TFE_TensorHandleCopyToDevice(kept, context, `${taskName(2)}/device:CPU:0`, status));
  for (const [handle, task] of [
    [kept, 0],
    [kept, 2],
    [moved, 1],
  ]) {
    expect(await valuesOf(ok(square(context, handle, task)))).toEqual([199, 290, 435, 634]);
  }
  expect(c.TFE_GetContextId(context)).toBe(id);

  await c.TF_ServerStop(third, status);
  const alive = (task) => c.TFE_ContextCheckAlive(context, taskName(task), status);
  expect([ok(await alive(0)), ok(await alive(1)), ok(await alive(2))]).toEqual([1, 1, 0]);
  await alive(7);
  expectFailure(c.TF_INVALID_ARGUMENT, "task:7");
  square(context, matrix(), 2);
  expectFailure(c.TF_UNAVAILABLE, taskName(2));

  const unread = ok(square(context, matrix(), 1));
  ok(await c.TFE_ContextSetServerDefWithTimeout(context, 0, ...serverDef(pair, 0), 1000, status, false));
  expect([c.TFE_GetContextId(context) === id, deviceNames(context).length]).toEqual([false, 2]);
  await c.TFE_TensorHandleResolve(unread, status);
  expectFailure(c.TF_ABORTED, taskName(1));
});

test("retries wait for a late server, and a context that fails to join stays as it was", async () => {
  const pair = await ports(2);
  const context = await newContext();
  const join = (retries, given) =>
    c.TFE_ContextSetServerDefWithTimeoutAndRetries(context, 0, ...serverDef(pair, 0), 100, retries, given, false);
  await join(1, status);
  expectFailure(c.TF_UNAVAILABLE, taskName(1));
  expect([deviceNames(context), c.TFE_GetContextId(context)]).toEqual([
    ["/job:localhost/replica:0/task:0/device:CPU:0"],
    0n,
  ]);
  const late = c.TF_NewStatus();
  const joining = join(1e6, late);
  await startServer(serverDef(pair, 1));
  await joining;
  expectFailure(c.TF_OK, "", late);
  ok(await c.TFE_InitializeLocalOnlyContext(context, 0, ...serverDef(pair, 1), status));
  expect(deviceNames(context)).toEqual([`${taskName(1)}/device:CPU:0`]);
  expect(await valuesOf(ok(square(context, matrix(), 1)))).toEqual([7, 10, 15, 22]);
});

/** Contexts for the first `count` of `total` tasks, which coordinate through the first. */
async function coordinated(count, total = count) {
  const all = await ports(total);
  const config = `experimental { coordination_config { service_type: "standalone" service_leader: "${taskName(0)}" } }`;
  const contexts = [];
  for (let index = 0; index < count; index++) {
    contexts.push(await newContext());
    ok(await c.TFE_EnableCollectiveOps(contexts[index], ...serverDef(all, index, config), status));
  }
  return contexts;
}

test("keys are shared, waited for and deleted by folder", async () => {
  await c.TFE_InsertConfigKeyValue(await newContext(), "a", "b", status);
  expectFailure(c.TF_FAILED_PRECONDITION, "coordination_config");
  const [first, second] = await coordinated(2);
  const buffer = c.TF_NewBuffer();
  const waiting = c.TFE_GetConfigKeyValue(second, "run/seed", 0, buffer, c.TF_NewStatus());
  ok(await c.TFE_InsertConfigKeyValue(first, "run//seed", "é", status));
  await waiting;
  expect(text(buffer)).toBe("é");
  await c.TFE_InsertConfigKeyValue(second, "run/seed", "2", status);
  expectFailure(c.TF_ALREADY_EXISTS, "run/seed");
  ok(await c.TFE_DeleteConfigKeyValue(second, "run", status));
  await c.TFE_GetConfigKeyValue(first, "run/seed", 100, c.TF_NewBuffer(), status);
  expectFailure(c.TF_DEADLINE_EXCEEDED, "run/seed");
});

test("a barrier passes when all come, again and again, and otherwise names who failed", async () => {
  const contexts = await coordinated(2);
  for (let round = 0; round < 2; round++) {
    const statuses = contexts.map(() => c.TF_NewStatus());
    await Promise.all(contexts.map((context, at) => c.TFE_WaitAtBarrier(context, "epoch", 60_000, statuses[at])));
    expect(statuses.map((each) => c.TF_GetCode(each))).toEqual([c.TF_OK, c.TF_OK]);
  }
  await c.TFE_WaitAtBarrier(contexts[0], "alone", 100, status);
  expectFailure(c.TF_DEADLINE_EXCEEDED, taskName(1));
  const waiting = c.TFE_WaitAtBarrier(contexts[0], "doomed", 60_000, status);
  await c.TFE_ReportErrorToCluster(contexts[1], c.TF_DATA_LOSS, "bad disk", c.TF_NewStatus());
  await waiting;
  expectFailure(c.TF_DATA_LOSS, `${taskName(1)} reported: bad disk`);
});

test("task states and health checks tell who is there", async () => {
  const [first, second] = await coordinated(2, 3);
  ok(await c.TFE_ReportErrorToCluster(second, c.TF_INTERNAL, "broken", status));
  const states = [c.TF_NewStatus(), null, null];
  const data = [0, 1, 2].map((task_id) => ({ job_name: "worker", task_id }));
  ok(await c.TFE_GetTaskStates(first, { data, length: 3 }, states, status));
  expect(states.map((each) => c.TF_GetCode(each))).toEqual([c.TF_OK, c.TF_INTERNAL, c.TF_UNAVAILABLE]);
  ok(await c.TFE_CollectiveOpsCheckPeerHealth(first, taskName(1), 5000, status));
  await c.TFE_CollectiveOpsCheckPeerHealth(first, taskName(2), 5000, status);
  expectFailure(c.TF_UNAVAILABLE, taskName(2));
});

test("an abort ends the waits and the reductions, until collective ops are enabled again", async () => {
  const [context] = await coordinated(1, 2);
  const reduce = () => withAmbient({ context }, () => reduceToAll([context.cpu], [tensor([1, 2])], "sum")[0].array());
  const waiting = c.TFE_WaitAtBarrier(context, "never", 60_000, status);
  const reason = c.TF_NewStatus();
  c.TF_SetStatus(reason, c.TF_UNAVAILABLE, "a peer is down");
  c.TFE_AbortCollectiveOps(context, reason);
  await waiting;
  expectFailure(c.TF_UNAVAILABLE, "a peer is down");
  expect(reduce).toThrow("a peer is down");
  ok(await c.TFE_EnableCollectiveOps(context, ...serverDef(await ports(1), 0), status));
  expect(await reduce()).toEqual([1, 2]);
});

test("a kernel reaches its cluster's keys", async () => {
  const agents = [];
  const definition = c.TF_NewOpDefinitionBuilder("FindAgent");
  c.TF_OpDefinitionBuilderSetIsStateful(definition, true);
  c.TF_OpDefinitionBuilderSetShapeInferenceFunction(definition, () => {});
  ok(c.TF_RegisterOpDefinition(definition, status));
  const compute = (_, kernelContext) => void agents.push(c.TF_GetCoordinationServiceAgent(kernelContext));
  ok(c.TF_RegisterKernelBuilder("FindAgent", c.TF_NewKernelBuilder("FindAgent", "CPU", null, compute, null), status));
  for (const context of [await newContext(), ...(await coordinated(1))]) {
    ok(c.TFE_Execute(c.TFE_NewOp(context, "FindAgent", status), [], [0], status));
  }
  expect(agents.map((each) => c.TF_CoordinationServiceIsInitialized(each))).toEqual([0, 1]);
  const agent = agents[1];
  expect(await c.TF_CoordinationServiceTryGetKeyValue("key", 3, agent, status)).toBeNull();
  expectFailure(c.TF_NOT_FOUND, "key");
  ok(await c.TF_CoordinationServiceInsertKeyValue("keys", 3, "value", 5, agent, status));
  expect(text(ok(await c.TF_CoordinationServiceGetKeyValue("key", 3, agent, status)))).toBe("value");
  expect(text(ok(await c.TF_CoordinationServiceTryGetKeyValue("key", 3, agent, status)))).toBe("value");
  ok(await c.TF_CoordinationServiceDeleteKeyValue("key", 3, agent, status));
  expect(await c.TF_CoordinationServiceGetKeyValueWithTimeout("key", 3, 1, agent, status)).toBeNull();
  expectFailure(c.TF_DEADLINE_EXCEEDED, "key");
});
