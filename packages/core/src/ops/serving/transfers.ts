// Passing tensors between the parts of a program, by key.
import { currentDevice, parseDeviceName } from "../../runtime/index.ts";
import { ensure } from "../../tensor/index.ts";
import { attr, defineOp } from "../define.ts";
import { formatRendezvousKey, Rendezvous, type RendezvousKey } from "./rendezvous.ts";

const KEY_ATTRS = {
  tensor_name: attr.string(),
  send_device: attr.string(),
  send_device_incarnation: attr.int64(),
  recv_device: attr.string(),
  client_terminated: attr.bool(false),
};

function checkedKey(key: RendezvousKey): string {
  for (const end of ["send_device", "recv_device"] as const) parseDeviceName(key[end]);
  ensure(/^[^;]+$/.test(key.tensor_name), () => `tensor_name is "${key.tensor_name}", but must be text with no ";"`);
  return formatRendezvousKey(key);
}

export const Send = defineOp("Send", {
  inputs: { tensor: "T" },
  outputs: {},
  attrs: { T: attr.type(), ...KEY_ATTRS },
  shape: () => [],
  isStateful: true,
  run({ tensor }, attrs) {
    Rendezvous.of().send(checkedKey(attrs), tensor);
    return [];
  },
  gradient: null,
});

export const Recv = defineOp("Recv", {
  inputs: {},
  outputs: { tensor: "tensor_type" },
  attrs: { tensor_type: attr.type(), ...KEY_ATTRS },
  shape: () => null,
  isStateful: true,
  *steps(_, attrs) {
    const received = yield* Rendezvous.of().receive(checkedKey(attrs));
    const { tensor_name: name, tensor_type: dtype } = attrs;
    ensure(received.dtype === dtype, () => `${name} was sent as ${received.dtype}, but tensor_type is ${dtype}`);
    return [received.to(currentDevice().name)];
  },
  gradient: null,
});
