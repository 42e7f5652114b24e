// The values that follow from constants and known shapes alone.
import { type GraphNode, type Output, runNode } from "../../graph/index.ts";
import { ambient, fromHost, NO_RECORDERS, scoped, type Tensor, withAmbient } from "../../runtime/index.ts";
import { type HostTensor, hostTensor, isOpaque, UNKNOWN } from "../../tensor/index.ts";
import { inDependencyOrder, type Operation, outputAt, type Port } from "./operation.ts";

const VARIES = /^Placeholder|^(Ref)?(Switch|Merge|Enter|Exit|NextIteration)$|PartitionedCall$/;

/** Whether its outputs follow from its inputs, with no waiting. */
export function isPure({ op, definition: { entry }, outputs }: GraphNode): boolean {
  return !entry.isStateful && !entry.steps && !VARIES.test(op) && !outputs.some(({ dtype }) => isOpaque(dtype));
}

/** The value that shape inference has found already. */
function inferredValue({ node, type, dtype, partialValues }: Output): HostTensor | undefined {
  if (node.op === "Const") return node.attrs.value as HostTensor;
  if (type.shape === null || type.size === UNKNOWN || !partialValues || partialValues.some(Number.isNaN)) return;
  return hostTensor(dtype, type.shape, partialValues);
}

/** The value of an output, or `undefined` if it depends on a feed or on state. */
export function evaluateConstant(port: Port): HostTensor | undefined {
  const known = new Map<Output, HostTensor>();
  const unknownAmong = (ports: readonly Port[]) =>
    ports.flatMap((each) => {
      const value = known.get(outputAt(each)) ?? inferredValue(outputAt(each));
      if (value !== undefined) known.set(outputAt(each), value);
      return value === undefined ? [each.oper] : [];
    });
  const operations = inDependencyOrder<Operation>(unknownAmong([port]), (oper) =>
    oper.mayBeConstant ? unknownAmong(oper.inputs) : [],
  );
  if (!operations.every((oper) => oper.mayBeConstant)) return undefined;
  const setting = { tracer: undefined, recorders: NO_RECORDERS, device: ambient.context.cpu };
  return withAmbient(setting, () =>
    scoped(() => {
      const tensors = new Map([...known].map(([output, value]) => [output, fromHost(value, undefined, true)]));
      for (const { node, inputs } of operations) {
        const operands = inputs.map((input) => tensors.get(outputAt(input)) as Tensor);
        for (const [index, result] of runNode(node, operands).entries()) tensors.set(node.output(index), result);
      }
      return (tensors.get(outputAt(port)) as Tensor).readSync(true);
    }),
  );
}
