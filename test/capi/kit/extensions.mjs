// Shorthands for custom ops, kernels and plugins.

export function extensions(c, { s, must, store }, host) {
  function defineOp(name, { inputs = [], outputs = [], attrs = [], stateful = false, shapeFn }) {
    const builder = c.TF_NewOpDefinitionBuilder(name);
    for (const spec of inputs) c.TF_OpDefinitionBuilderAddInput(builder, spec);
    for (const spec of outputs) c.TF_OpDefinitionBuilderAddOutput(builder, spec);
    for (const spec of attrs) c.TF_OpDefinitionBuilderAddAttr(builder, spec);
    c.TF_OpDefinitionBuilderSetIsStateful(builder, stateful);
    c.TF_OpDefinitionBuilderSetShapeInferenceFunction(builder, shapeFn ?? (() => {}));
    c.TF_RegisterOpDefinition(builder, s);
    must(`TF_RegisterOpDefinition ${name}`);
  }
  function defineKernel(name, { create = null, compute, destroy = null, configure }) {
    const builder = c.TF_NewKernelBuilder(name, "CPU", create, compute, destroy);
    configure?.(builder);
    c.TF_RegisterKernelBuilder(`${name}Kernel`, builder, s);
    must(`TF_RegisterKernelBuilder ${name}`);
  }
  function kernelInput(kernelContext, i) {
    const status = c.TF_NewStatus(),
      out = [null];
    c.TF_GetInput(kernelContext, i, out, status);
    c.TF_DeleteStatus(status);
    return out[0];
  }
  function kernelOutput(kernelContext, i, dims, data) {
    const status = c.TF_NewStatus(),
      dtype = c.TF_ExpectedOutputDataType(kernelContext, i);
    const out = c.TF_AllocateOutput(kernelContext, i, dtype, dims, dims.length, data.byteLength, status);
    store(out, data);
    c.TF_DeleteTensor(out);
    c.TF_DeleteStatus(status);
  }

  /** Writes an ES module that exports the given functions, and gives its path. */
  function plugin(exports) {
    globalThis.scenarioPlugins ??= [];
    const id = globalThis.scenarioPlugins.push(exports) - 1,
      path = `${host.tmp}/plugin${id}.mjs`;
    host.writeFile(path, `export const { ${Object.keys(exports)} } = globalThis.scenarioPlugins[${id}];\n`);
    return path;
  }

  return { defineOp, defineKernel, kernelInput, kernelOutput, plugin };
}
