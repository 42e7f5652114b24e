// Kernels that assign and update resource variables, and keep resources of their own.
export default async (c, log, h) => {
  let compute;
  h.defineOp("Touch", { inputs: ["v: resource", "value: float"] });
  h.defineKernel("Touch", { compute: (_, ctx) => compute(ctx, c.TF_NewStatus()) });
  await h.context();
  const v = h.variable("v", c.TF_FLOAT, [2], "box");
  const dtype = { dtype: { type: c.TF_FLOAT } };
  const touch = async (label, value, body) => {
    compute = body;
    log(label, await h.result("Touch", [v, h.handle(value)]), await h.result("ReadVariableOp", [v], dtype));
  };
  const copy = (_, source, target) => h.store(target, Float32Array.from(h.values(source)));
  const update = (_, tensor, value, op) => {
    const steps = h.values(value);
    h.store(
      tensor,
      Float32Array.from(h.values(tensor), (item, i) => item + op * steps[i]),
    );
  };
  await touch("read before any value", 0, (ctx, status) =>
    c.TF_GetInputTensorFromVariable(ctx, 0, false, false, false, copy, [null], status),
  );
  await touch("assign", [1, 2], (ctx, status) => c.TF_AssignVariable(ctx, 0, 1, true, copy, status));
  await touch("assign another shape", [1], (ctx, status) => c.TF_AssignVariable(ctx, 0, 1, true, copy, status));
  const snapshot = h.run("ReadVariableOp", [v], dtype);
  await touch("update", [1, 1], (ctx, status) => c.TF_AssignUpdateVariable(ctx, 0, 1, 10, 0, copy, update, status));
  await touch("update by another shape", 1, (ctx, status) =>
    c.TF_AssignUpdateVariable(ctx, 0, 1, 10, 0, copy, update, status),
  );
  await touch("in place", 0, (ctx, status) => {
    const [holder, tensor] = [[null], [null]];
    c.TF_MaybeLockVariableInputMutexesInOrder(ctx, true, false, [0, 0], 2, copy, holder, status);
    c.TF_GetInputTensorFromVariable(ctx, 0, true, false, false, copy, tensor, status);
    log("locked", h.code(status), h.show(tensor[0]));
    h.store(tensor[0], Float32Array.of(-1));
    c.TF_DeleteTensor(tensor[0]);
    c.TF_ReleaseVariableInputLockHolder(holder[0]);
  });
  log("an earlier read", await h.read(snapshot));
  await touch("through a TF_VariableInfo", 0, (ctx, status) => {
    log("not a resource", c.TF_CreateVariableInfoFromContext(ctx, 1, status), h.code(status));
    log("no info", c.TF_GetTensorFromVariableInfo(null, status), h.code(status));
    const infos = [0, 0].map((index) => c.TF_CreateVariableInfoFromContext(ctx, index, status));
    c.TF_LockVariableInfos(infos.slice(0, 1), 1, status);
    c.TF_AllocateTempForVariableInfo(ctx, infos[0], status);
    const tensor = c.TF_GetTensorFromVariableInfo(infos[0], status);
    h.store(tensor, Float32Array.of(7, 8));
    c.TF_DeleteTensor(tensor);
    for (const info of infos) c.TF_DeleteVariableInfo(info);
  });
  await touch("one variable twice", 0, (ctx, status) => {
    const infos = [0, 0].map((index) => c.TF_CreateVariableInfoFromContext(ctx, index, status));
    c.TF_LockVariableInfos(infos, 2, status);
    log("locked", h.code(status));
    for (const info of infos) c.TF_DeleteVariableInfo(info);
  });
  await touch("the handle", 0, (ctx, status) => {
    const handle = h.written((buffer) => c.TF_GetSerializedResourceHandleProto(ctx, 0, buffer, status));
    log(
      "proto",
      [1, 2, 3].map((field) => h.texts(handle, field)),
      h.pick(handle, 6, 1),
      h.pick(handle, 6, 2, 2, 1),
    );
    log("as an input", h.typeName(c.TF_TensorType(h.kernelInput(ctx, 0))));
  });
  await touch("any shape", [5], (ctx, status) => c.TF_AssignVariable(ctx, 0, 1, false, copy, status));

  const deleted = [];
  const forget = (resource) => void deleted.push(resource.name);
  for (const round of [1, 2]) {
    await touch(`plugin resources ${round}`, 0, (ctx, status) => {
      c.TF_CreatePluginResource(ctx, "box", "made", { name: `made ${round}` }, forget, status);
      log("created", h.code(status), deleted.splice(0));
      for (const name of ["made", "found"]) {
        const found = [null];
        c.TF_LookupOrCreatePluginResource(
          ctx,
          "box",
          name,
          found,
          (given) => given,
          { name: `lazy ${round}` },
          forget,
          status,
        );
        log(name, found[0].name, h.code(status));
      }
    });
  }
};
