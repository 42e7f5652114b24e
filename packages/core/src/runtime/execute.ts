// The way of one op: every interface ends up in `execute`.
import { type Attrs, fromResults, type OpDefinition } from "../table/index.ts";
import { decodeNumbers, ensure, type HostTensor, StatusError, toStatusError, UNKNOWN } from "../tensor/index.ts";
import { ambient, currentDevice, NO_RECORDERS, withAmbient, withoutRecording } from "./ambient.ts";
import { fromHost } from "./creation.ts";
import type { Device } from "./device.ts";
import { CheckFailure, checkPlacement, deviceFor, engineFor, queue } from "./queueing.ts";
import { actual, isAvailable, isSuspended, makeAvailable } from "./reading.ts";
import { scoped } from "./scopes.ts";
import { type KnownValues, type Prototype, prototypeOf, type Signature, signatureOf } from "./signature.ts";
import { suspendedValues } from "./suspension.ts";
import { Owner, SHAPE_ONLY, Tensor } from "./tensor.ts";
import { type TensorType, tensorType } from "./tensor-type.ts";
import { Value } from "./value.ts";
import { VariableState } from "./variable-state.ts";

export const NO_ATTRS: Attrs = {};
const NO_VALUES: KnownValues = [];

/**
 * Runs an op on its flat inputs in the ambient context, and gives its flat outputs. Errors that can be known now are
 * thrown. `attrs` may leave out those with defaults and those that follow from the inputs.
 */
export function execute(definition: OpDefinition, inputs: readonly Tensor[], attrs: Attrs = NO_ATTRS): Tensor[] {
  const { error } = ambient.context.executor.failures;
  if (error !== undefined) throw error;
  try {
    for (const input of inputs) if (!input.value.isPlain) return executeIndirectly(definition, inputs, attrs);
    const prototype = prototypeOf(definition, inputs, attrs);
    return record(prototype, inputs, dispatch(prototype, inputs));
  } catch (thrown) {
    throw blame(definition, thrown);
  }
}

/** `execute` for an op with one output. */
export function executeOne(definition: OpDefinition, inputs: readonly Tensor[], attrs?: Attrs): Tensor {
  return execute(definition, inputs, attrs)[0];
}

function blame({ name }: OpDefinition, thrown: unknown): StatusError {
  const error = toStatusError(thrown, thrown instanceof RangeError ? "RESOURCE_EXHAUSTED" : "INTERNAL");
  if (error instanceof CheckFailure || error.message.startsWith(`${name}: `)) return error;
  return new StatusError(error.code, `${name}: ${error.message}`, { cause: error.cause });
}

function record(prototype: Prototype, inputs: readonly Tensor[], outputs: Tensor[]): Tensor[] {
  for (const recorder of ambient.recorders) recorder.onOp(prototype.definition, prototype.attrs, inputs, outputs);
  return outputs;
}

/** A `Variable`, which is a tensor that stands for a resource. */
function handleOf(tensor: Tensor): Tensor | undefined {
  return (tensor as { handle?: Tensor }).handle;
}

/** For calls with variables, resources, or inputs that are suspended or have failed. */
function executeIndirectly(definition: OpDefinition, given: readonly Tensor[], attrs: Attrs): Tensor[] {
  const temporaries: Tensor[] = [];
  const share = (tensor: Tensor) => temporaries[temporaries.push(tensor.share(Owner.internal)) - 1];
  try {
    const inputs = given.map((input, position) => {
      if (input.value.isPlain) return input;
      // Resources come before any list in every signature, so the position is the argument's.
      const takesHandle = definition.inputs[position]?.dtype === "resource";
      return share((takesHandle && !input.isDisposed && handleOf(input)) || input);
    });
    const prototype = prototypeOf(definition, inputs, attrs);
    const { entry } = definition;
    const operands = inputs.map((input) => {
      if (entry.lower !== undefined && input.dtype === "resource") return share(currentValue(input, prototype));
      if (input.value !== SHAPE_ONLY || entry.run === undefined) actual(input.value);
      return input;
    });
    if (entry.updates === undefined) return record(prototype, inputs, dispatch(prototype, operands));
    const results = dispatch(prototype, operands);
    temporaries.push(...results);
    for (const [number, position] of prototype.updated.entries())
      VariableState.of(inputs[position]).assign(results[number]);
    return [];
  } finally {
    for (const temporary of temporaries) temporary.dispose();
  }
}

function currentValue(handle: Tensor, { attrs }: Prototype): Tensor {
  const current = VariableState.of(handle).current();
  const expected = attrs.dtype ?? attrs.T ?? current.dtype;
  ensure(expected === current.dtype, () => `the variable holds ${current.dtype}, not ${expected}`);
  actual(current.value);
  return current;
}

function valuesOf({ roles }: Prototype, inputs: readonly Tensor[]): KnownValues {
  return inputs.map(({ value }, position) => {
    if (roles[position] === "data" || !isAvailable(value)) return undefined;
    // Keeping the host copy makes the next call with this input cheap.
    value.host ??= value.readSync();
    return { values: Array.from(decodeNumbers({ dtype: value.dtype, data: value.host })), data: value.host };
  });
}

/** Runs the op now if it can, and otherwise suspends it. */
function dispatch(prototype: Prototype, inputs: readonly Tensor[]): Tensor[] {
  const values = prototype.readsValues ? valuesOf(prototype, inputs) : NO_VALUES;
  const signature = signatureOf(prototype, inputs, values);
  const { entry } = prototype.definition;
  const { roles } = prototype;
  let mustWait = false;
  for (let position = 0; position < inputs.length; position++) {
    const { value, type } = inputs[position];
    if (roles[position] !== "data") mustWait ||= values[position] === undefined;
    else if (entry.run === undefined) mustWait ||= isSuspended(value);
    else mustWait ||= type.size === UNKNOWN && !entry.isStateful;
  }
  if (mustWait) return suspend(signature, inputs, (position) => roles[position] !== "data");
  if (entry.isAlias) {
    return signature.outputTypes.map(
      (type, at) => new Tensor(type, inputs[at].value, ambient.device ?? inputs[at].placement),
    );
  }
  try {
    if (entry.lower !== undefined) return runLowered(signature, inputs);
    return entry.host === undefined ? runComposite(prototype, inputs, values) : runOnHost(signature, inputs);
  } catch (thrown) {
    if (!ambient.context.executor.isAsync) throw thrown;
    return poisoned(signature, blame(prototype.definition, thrown));
  }
}

function runLowered(signature: Signature, inputs: readonly Tensor[]): Tensor[] {
  const { roles } = signature.prototype;
  const device = deviceFor(signature);
  if (ambient.context.placementPolicy !== "silent") {
    checkPlacement(
      inputs.filter((_, position) => roles[position] === "data"),
      device,
    );
  }
  const values: Value[] = [];
  for (let position = 0; position < inputs.length; position++) {
    if (roles[position] !== "constant") values.push(inputs[position].value);
  }
  const engine = engineFor(signature, device, values);
  for (const value of values) {
    if (value.home === engine || isAvailable(value)) continue;
    return suspend(signature, inputs, (position) => inputs[position].value.home !== engine);
  }
  const outputs = queue(signature, engine, values);
  const tensors = new Array<Tensor>(outputs.length);
  for (let at = 0; at < outputs.length; at++) tensors[at] = new Tensor(signature.outputTypes[at], outputs[at], device);
  return tensors;
}

function runComposite(prototype: Prototype, inputs: readonly Tensor[], values: KnownValues): Tensor[] {
  const { definition, attrs, roles } = prototype;
  const named = prototype.name(
    inputs.map((input, position) => (roles[position] === "constant" ? values[position]?.values : input)),
  );
  return scoped(() =>
    withoutRecording(() => {
      const results = fromResults<Tensor>(definition, definition.entry.run?.(named, attrs));
      // A result may be an input, or something that the op keeps.
      return results.map((result) => result.share(Owner.scope, true));
    }),
  );
}

function runOnHost(signature: Signature, inputs: readonly Tensor[]): Tensor[] {
  if (!inputs.every(({ value }) => isAvailable(value))) return suspend(signature, inputs, () => true);
  const { prototype } = signature;
  const { definition, attrs } = prototype;
  const { cpu } = ambient.context;
  const device = currentDevice().type === "CPU" ? currentDevice() : cpu;
  const results = definition.entry.host?.(prototype.name(inputs.map((input) => input.readSync())), attrs);
  const toTensors = (given: unknown, owner: Owner) =>
    fromResults<HostTensor>(definition, given).map((result) => fromHost(result, device, false, owner));
  if (!(results instanceof Promise)) return toTensors(results, Owner.scope);
  return pendingOutputs(
    signature,
    device,
    results.then((given) => toTensors(given, Owner.internal)),
  );
}

function poisoned(signature: Signature, error: StatusError): Tensor[] {
  ambient.context.executor.failures.error ??= error;
  // A failed update leaves its variables as they were.
  if (signature.prototype.updated.length > 0) throw error;
  return signature.outputTypes.map(({ dtype }) => {
    const value = new Value(dtype, UNKNOWN);
    value.fail(error);
    return new Tensor(tensorType(dtype, null), value, currentDevice());
  });
}

function pendingOutputs({ prototype, outputTypes }: Signature, device: Device, results: Promise<Tensor[]>): Tensor[] {
  const { executor } = ambient.context;
  const blamed = results.catch((thrown) => {
    const error = blame(prototype.definition, thrown);
    if (executor.isAsync) executor.failures.error ??= error;
    throw error;
  });
  const values = suspendedValues(
    outputTypes.map(({ dtype }) => dtype),
    blamed,
  );
  executor.track(values[0]?.arrival ?? blamed.then(ignore, ignore));
  return outputTypes.map((type, position) => new Tensor(type, values[position], device));
}

function ignore(): void {}

/** Gives pending outputs now, and runs the op once its inputs have arrived, on the host where `isReadOnHost`. */
function suspend(
  signature: Signature,
  inputs: readonly Tensor[],
  isReadOnHost: (position: number) => boolean,
): Tensor[] {
  const { context, device } = ambient;
  const held = inputs.map((input) => input.share(Owner.internal));
  const waits = held.map(({ value }, position) => (isReadOnHost(position) ? makeAvailable(value) : value.arrival));
  const resume = async (): Promise<Tensor[]> => {
    // Everything made here lands in `scope`, and is disposed once the results have been taken over.
    const scope: Tensor[] = [];
    try {
      for (const outcome of await Promise.allSettled(waits)) if (outcome.status === "rejected") throw outcome.reason;
      const results = withAmbient({ context, device, scope, recorders: NO_RECORDERS }, () => {
        const arrived = held.map((input) => input.share());
        for (const { value } of arrived) if (value !== SHAPE_ONLY) actual(value);
        return dispatch(signature.prototype, arrived);
      });
      for (const result of results) if (!result.value.isPlain) await result.ready();
      return results.map((result) => result.share(Owner.internal));
    } finally {
      for (const tensor of [...held, ...scope]) tensor.dispose();
    }
  };
  return pendingOutputs(signature, currentDevice(), resume());
}

/** For testing code that must not assume shapes: the same tensor, with its dimensions or rank pending for a moment. */
export function hideShape(tensor: Tensor, hidesRank = false): Tensor {
  const held = tensor.share(Owner.internal);
  const type: TensorType = tensorType(tensor.dtype, hidesRank ? null : tensor.shape.map(() => UNKNOWN));
  return new Tensor(type, suspendedValues([tensor.dtype], Promise.resolve([held]))[0], tensor.placement);
}
