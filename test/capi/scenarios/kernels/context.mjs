// What a running kernel can learn, eagerly and in a session, and the ways to give outputs.
export default async (c, log, h) => {
  const { s } = h;
  let compute;
  const events = [];
  h.defineOp("Looks", {
    inputs: ["first: float", "rest: N * int32"],
    outputs: ["y: float", "z: int32"],
    attrs: ["N: int"],
  });
  h.defineKernel("Looks", {
    create: (ctx) => {
      events.push(`create ${c.TF_OpKernelConstruction_GetName(ctx).data}`);
      return {};
    },
    compute: (_, ctx) => compute(ctx, c.TF_NewStatus()),
    destroy: () => events.push("delete"),
    configure(builder) {
      for (const name of ["rest", "z"]) c.TF_KernelBuilder_HostMemory(builder, name);
    },
  });
  const finish = (ctx) => {
    h.kernelOutput(ctx, 0, [], Float32Array.of(1));
    h.kernelOutput(ctx, 1, [], Int32Array.of(2));
  };
  const steps = [];
  const describe = (ctx, status) => {
    log(
      "names",
      ...["OpKernelName", "DeviceName", "ResourceMgrDefaultContainerName"].map((name) => c[`TF_Get${name}`](ctx).data),
    );
    log(
      "place",
      c.TF_GetDeviceId(ctx),
      c.TF_GetFrameId(ctx),
      c.TF_GetIterId(ctx),
      c.TF_GetStepId(ctx) === c.TF_StepId(ctx),
    );
    log(
      "inputs",
      [0, 1, 2].map((i) => c.TF_GetOpKernelRequestedInput(ctx, i).data),
    );
    log("step", c.TF_GetStepId(ctx));
    log("config", h.written((buffer) => c.TF_GetSerializedConfigProto(ctx, buffer, status)).length > 0, h.code(status));
    for (const name of ["first", "rest", "absent"]) {
      const range = { start: -9, stop: -9, status };
      c.TF_InputRange(ctx, name, range);
      const rangeCode = h.code(status);
      const found = [null];
      c.TF_GetInputByName(ctx, name, found, status);
      log(name, range.start, range.stop, rangeCode, h.show(found[0]), h.code(status));
    }
    for (const name of ["IsHostMemoryInput", "IsHostMemoryOutput", "IsRefInput"]) {
      log(
        name,
        [0, 1, 3].map((i) => [c[`TF_${name}`](ctx, i, status), h.code(status)]),
      );
    }
    finish(ctx);
  };
  const context = await h.context({ cpus: 2 });
  const run = (label, body, device) => {
    compute = body;
    const inputs = [h.handle([1, 2]), [3, 4].map((value) => h.handle(value, c.TF_INT32))];
    return h.outcome(h.op("Looks", inputs, {}, device)).then((outcome) => log(label, outcome));
  };
  await run("eagerly", describe, h.cpu(1));
  await run("forwarding", (ctx, status) => {
    const from = [9];
    const y = c.TF_ForwardInputOrAllocateOutput(ctx, [0], 1, 0, [2], 1, from, status);
    h.store(y, Float32Array.of(5, 6));
    log("an input that others hold is not reused", from, h.show(h.kernelInput(ctx, 0)));
    const temporary = c.TF_AllocateTemp(ctx, c.TF_INT32, [3], 1, { struct_size: 9, on_host: 1 }, status);
    c.TF_SetOutput(ctx, 1, temporary, status);
    h.store(temporary, Int32Array.of(7, 8, 9));
    c.TF_DeleteTensor(temporary);
    h.store(c.TF_GetMutableOutput(ctx, 1, status), Int32Array.of(0));
    log("no such output", c.TF_GetMutableOutput(ctx, 2, status), h.code(status));
    c.TF_IncNumDeferredOps(ctx);
    c.TF_DecNumDeferredOps(ctx);
  });
  await run("allocating out of range", (ctx, status) => {
    log("allocated", c.TF_AllocateOutput(ctx, 2, c.TF_FLOAT, [], 0, 4, status), h.code(status));
    finish(ctx);
  });
  await run("the first failure counts", (ctx, status) => {
    for (const code of [c.TF_ABORTED, c.TF_DATA_LOSS]) {
      c.TF_SetStatus(status, code, "stop");
      c.TF_OpKernelContext_Failure(ctx, status);
    }
  });

  const g = c.TF_NewGraph();
  const x = h.placeholder(g, "x");
  const n = h.placeholder(g, "n", null, c.TF_INT32);
  const looks = h.node(g, "Looks", "looks", [x, [n, n]]);
  const feeds = [
    [x, h.tensor(1)],
    [n, h.tensor(2, c.TF_INT32)],
  ];
  const session = await h.session(g);
  events.length = 0;
  compute = (ctx, status) => {
    log("in a session", c.TF_GetOpKernelName(ctx).data, c.TF_GetGraphDefVersion(ctx) > 2000);
    const config = h.written((buffer) => c.TF_GetSerializedConfigProto(ctx, buffer, status));
    log("config", h.texts(config, 1, 1), h.code(status));
    const library = h.written((buffer) => c.TF_GetSerializedFunctionDefLibrary(ctx, buffer, status));
    log("library", h.texts(library, 1, 1, 1), h.code(status));
    steps.push(c.TF_StepId(ctx));
    finish(ctx);
  };
  log("first run", await h.fetch(session, [looks], feeds));
  log("other fetches", await h.fetch(session, [{ oper: looks.oper, index: 1 }], feeds));
  log("each run is a step", steps.at(-1) !== steps.at(-2));
  compute = () => {};
  log("an output left unset", await h.fetch(session, [looks], feeds));
  compute = (ctx, status) => {
    for (const i of [0, 1]) c.TF_SetOutput(ctx, i, h.tensor(1, c.TF_INT32), status);
  };
  log("an output of another dtype", await h.fetch(session, [looks], feeds));
  await c.TF_CloseSession(session, s);
  await c.TF_DeleteSession(session, s);
  log("one kernel for the node", events);
  c.TFE_DeleteContext(context);
};
