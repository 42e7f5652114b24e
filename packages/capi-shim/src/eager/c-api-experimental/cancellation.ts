import { type CancellationManager, orWarn } from "@eagerflow/core/extend";
import { type Int64, readFunction, readInteger } from "../../convention/arguments.ts";
import { deleter, plain, reporting } from "../../convention/functions.ts";
import { live } from "../../convention/misuse.ts";
import { TFE_CancellationManager } from "../../objects/cancellation.ts";
import { liveOp, type TFE_Op } from "../../objects/op.ts";

/** What a callback is registered under. */
export type TFE_CancellationToken = Int64;

/** A function, and the value to call it with. */
export interface TFE_CancelCallback<Context = unknown> {
  callback(context: Context): void;
  context: Context;
}

function managerMethod<Args extends unknown[], Result>(
  name: string,
  body: (manager: CancellationManager, ...args: Args) => Result,
) {
  return plain(name, (manager: TFE_CancellationManager, ...args: Args) =>
    body(live(TFE_CancellationManager, manager).manager, ...args),
  );
}

const deregister = (manager: CancellationManager, token: TFE_CancellationToken) =>
  Number(manager.deregister(readInteger(token)));

/** A manager that has not been cancelled. */
export const TFE_NewCancellationManager = (): TFE_CancellationManager => new TFE_CancellationManager();

/** It first runs the callbacks that it still has, and cancels the ops of an asynchronous executor. */
export const TFE_DeleteCancellationManager = deleter("TFE_DeleteCancellationManager", TFE_CancellationManager);

/** 1 once every callback has run. */
export const TFE_CancellationManagerIsCancelled = managerMethod("TFE_CancellationManagerIsCancelled", (manager) =>
  Number(manager.isCancelled),
);

/** 1 while the callbacks are running. */
export const TFE_CancellationManagerIsCancelling = managerMethod("TFE_CancellationManagerIsCancelling", (manager) =>
  Number(manager.isCancelling),
);

/** Runs each callback once, and stops the functions and waiting ops that were given the manager. */
export const TFE_CancellationManagerStartCancel = managerMethod("TFE_CancellationManagerStartCancel", (manager) =>
  manager.cancel(),
);

/** A token that no other call gives. */
export const TFE_CancellationManagerGetToken = managerMethod("TFE_CancellationManagerGetToken", (manager) =>
  manager.newToken(),
);

/** 0 once cancelling has started: the callback will then never run. An exception in it becomes a warning. */
export const TFE_CancellationManagerRegisterCallback = managerMethod(
  "TFE_CancellationManagerRegisterCallback",
  (manager, token: TFE_CancellationToken, c_callback: TFE_CancelCallback, callback_name: string | null) => {
    const [callback, context] = [readFunction(c_callback?.callback), c_callback.context];
    const run = () => orWarn(`The cancellation callback ${callback_name}`, () => callback(context));
    return Number(manager.register(readInteger(token), run));
  },
);

/** 0 once cancelling has started: the callback has then run, or is about to. */
export const TFE_CancellationManagerDeregisterCallback = managerMethod(
  "TFE_CancellationManagerDeregisterCallback",
  deregister,
);

/** The same as `TFE_CancellationManagerDeregisterCallback`, which never has to wait here. */
export const TFE_CancellationManagerTryDeregisterCallback = managerMethod(
  "TFE_CancellationManagerTryDeregisterCallback",
  deregister,
);

/** A function, a loop or a waiting op then fails with `TF_CANCELLED` when the manager cancels. A reset takes it off. */
export const TFE_OpSetCancellationManager = reporting(
  "TFE_OpSetCancellationManager",
  undefined,
  (op: TFE_Op, cancellation_manager: TFE_CancellationManager | null): void => {
    const { isAsync } = liveOp(op).builder.context.executor;
    op.signal =
      cancellation_manager === null
        ? undefined
        : live(TFE_CancellationManager, cancellation_manager).signalFor(isAsync);
  },
);
