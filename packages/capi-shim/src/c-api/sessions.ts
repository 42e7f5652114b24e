// tensorflow/c/c_api.h: sessions. A `TF_Session` names tensors by `TF_Output`, and a deprecated one by string.
import { ConfigProtoSchema, GraphDefSchema, RunMetadataSchema, RunOptionsSchema } from "@eagerflow/core/formats";
import { EditableGraph, GraphSession, MetaGraphDefSchema, type RunRequest } from "@eagerflow/core/formats/editable";
import { ensure, type HostTensor } from "@eagerflow/core/tensor";
import {
  type Bytes,
  type CArray,
  type Out,
  parseBytes,
  readArray,
  readSize,
  readString,
} from "../convention/arguments.ts";
import { deleter, plain, reporting, waiting } from "../convention/functions.ts";
import { destroy, live, type OpaqueClass } from "../convention/misuse.ts";
import { writeItems, writeOne } from "../convention/results.ts";
import { liveBuffer, readMessage, type TF_Buffer, writeMessage } from "../objects/buffer.ts";
import { TF_DeviceList } from "../objects/context.ts";
import {
  liveGraph,
  liveOperation,
  readPort,
  type TF_Graph,
  type TF_Operation,
  type TF_Output,
} from "../objects/graph.ts";
import { type SessionHandle, TF_DeprecatedSession, TF_Session, TF_SessionOptions } from "../objects/session.ts";
import { TF_Tensor } from "../objects/tensor.ts";

/** Options for a session in this process, on the devices that a new context would have. */
export const TF_NewSessionOptions = (): TF_SessionOptions => new TF_SessionOptions();
/** Sessions keep what they took from them. */
export const TF_DeleteSessionOptions = deleter("TF_DeleteSessionOptions", TF_SessionOptions);

/** Only `""`, which is this process, has sessions. With any other, making one is `TF_NOT_FOUND`. */
export const TF_SetTarget = plain("TF_SetTarget", (options: TF_SessionOptions, target: string): void => {
  live(TF_SessionOptions, options).target = readString(target);
});

/** Takes a serialised `ConfigProto`, as `TFE_ContextOptionsSetConfig` does. */
export const TF_SetConfig = reporting(
  "TF_SetConfig",
  undefined,
  (options: TF_SessionOptions, proto: Bytes | null, proto_len: number): void => {
    live(TF_SessionOptions, options).config = parseBytes(ConfigProtoSchema, proto, proto_len);
  },
);

/** A session with variables of its own. Each run sees the operations that have been added to the graph by then. */
export const TF_NewSession = waiting(
  "TF_NewSession",
  null,
  async (graph: TF_Graph, opts: TF_SessionOptions) =>
    new TF_Session(await live(TF_SessionOptions, opts).open(liveGraph(graph))),
);

/** A session with an empty graph of its own. */
export const TF_NewDeprecatedSession = waiting(
  "TF_NewDeprecatedSession",
  null,
  async (opts: TF_SessionOptions) =>
    new TF_DeprecatedSession(await live(TF_SessionOptions, opts).open(new EditableGraph())),
);

/** Fills an empty graph from the model's graph with exactly these tags, restores its variables and runs its init op. */
export const TF_LoadSessionFromSavedModel = waiting(
  "TF_LoadSessionFromSavedModel",
  null,
  async (
    session_options: TF_SessionOptions,
    run_options: TF_Buffer | null,
    export_dir: string,
    tags: CArray<string>,
    tags_len: number,
    graph: TF_Graph,
    meta_graph_def: TF_Buffer | null,
  ) => {
    const [target, folder, wanted] = [liveGraph(graph), readString(export_dir), readArray(tags, tags_len, readString)];
    if (run_options !== null) readMessage(run_options, RunOptionsSchema);
    ensureEmpty(meta_graph_def, "meta_graph_def");
    const { session, metaGraph } = await live(TF_SessionOptions, session_options).withContext((context) =>
      GraphSession.load(target, context, folder, wanted),
    );
    if (meta_graph_def !== null) writeMessage(meta_graph_def, MetaGraphDefSchema, metaGraph);
    return new TF_Session(session);
  },
);

/** Closes every session in the process, as TensorFlow does, so the variables of all containers go. */
export const TF_Reset = waiting(
  "TF_Reset",
  undefined,
  async (opt: TF_SessionOptions, containers: CArray<string>, ncontainers: number) => {
    readArray(containers, ncontainers, readString);
    live(TF_SessionOptions, opt).ensureLocal();
    GraphSession.closeAll();
  },
);

/** Takes in the graph's new operations now, which the next run would do anyway. */
export const TF_ExtendSession = reporting("TF_ExtendSession", undefined, (session: TF_Session) =>
  live(TF_Session, session).session.extend(),
);

/** Adds the nodes and functions of a serialised `GraphDef`. Their inputs may name earlier nodes. */
export const TF_ExtendGraph = reporting(
  "TF_ExtendGraph",
  undefined,
  (handle: TF_DeprecatedSession, proto: Bytes | null, proto_len: number) => {
    const { session } = live(TF_DeprecatedSession, handle);
    const { library, node } = parseBytes(GraphDefSchema, proto, proto_len);
    session.extend();
    session.graph.functions.addLibrary(library, () => session.graph.add(node, { isImport: true }));
    session.extend();
  },
);

/** A handle is a string, so there is nothing to free. The run's memory goes with its last stage, or with its session. */
export const TF_DeletePRunHandle = plain("TF_DeletePRunHandle", (handle: string | null): void => {
  readString(handle ?? "");
});

function ensureEmpty(buffer: TF_Buffer | null, name: string): void {
  ensure(buffer === null || !liveBuffer(buffer).data, () => `${name} must be empty, but already has data`);
}

/** The functions that both kinds of session have, given how the kind names a tensor and a target. */
function family<Handle extends SessionHandle, Tensor, Target>(
  type: OpaqueClass<Handle>,
  tensorName: (session: GraphSession, tensor: Tensor) => string,
  targetName: (session: GraphSession, target: Target) => string,
) {
  type Results = Out<TF_Tensor | null> | null;
  const open = (handle: Handle) => live(type, handle).session;
  const tensors = (handle: Handle, list: CArray<Tensor>, count: number) =>
    readArray(list, count, (each) => tensorName(open(handle), each));
  const operations = (handle: Handle, list: CArray<Target>, count: number) =>
    readArray(list, count, (each) => targetName(open(handle), each));

  /** The results are null unless `perform` succeeds. */
  async function exchange(
    handle: Handle,
    inputs: CArray<Tensor>,
    values: CArray<TF_Tensor>,
    ninputs: number,
    outputs: CArray<Tensor>,
    results: Results,
    noutputs: number,
    targets: CArray<Target>,
    ntargets: number,
    perform: (request: RunRequest) => Promise<HostTensor[]>,
  ) {
    writeItems(results, noutputs, new Array(readSize(noutputs)).fill(null));
    const names = tensors(handle, inputs, ninputs);
    const feeds = readArray(
      values,
      ninputs,
      (value, position) => [names[position], live(TF_Tensor, value).view] as const,
    );
    const fetched = await perform({
      feeds,
      fetches: tensors(handle, outputs, noutputs),
      targets: operations(handle, targets, ntargets),
    });
    writeItems(results, noutputs, fetched.map(TF_Tensor.from));
  }

  return {
    run: (name: string) =>
      waiting(
        name,
        undefined,
        (
          session: Handle,
          run_options: TF_Buffer | null,
          inputs: CArray<Tensor>,
          input_values: CArray<TF_Tensor>,
          ninputs: number,
          outputs: CArray<Tensor>,
          output_values: Results,
          noutputs: number,
          target_opers: CArray<Target>,
          ntargets: number,
          run_metadata: TF_Buffer | null,
        ) =>
          exchange(
            session,
            inputs,
            input_values,
            ninputs,
            outputs,
            output_values,
            noutputs,
            target_opers,
            ntargets,
            async (request) => {
              const options = run_options === null ? undefined : readMessage(run_options, RunOptionsSchema);
              ensureEmpty(run_metadata, "run_metadata");
              const metadata = run_metadata && open(session).metadataOf(request, options);
              const fetched = await open(session).run(request, options);
              if (run_metadata && metadata) writeMessage(run_metadata, RunMetadataSchema, metadata);
              return fetched;
            },
          ),
      ),
    setUp: (name: string) =>
      reporting(
        name,
        undefined,
        (
          session: Handle,
          inputs: CArray<Tensor>,
          ninputs: number,
          outputs: CArray<Tensor>,
          noutputs: number,
          target_opers: CArray<Target>,
          ntargets: number,
          handle: Out<string | null>,
        ) => {
          writeOne(handle, null);
          const [feeds, fetches] = [tensors(session, inputs, ninputs), tensors(session, outputs, noutputs)];
          writeOne(handle, open(session).startPartialRun(feeds, fetches, operations(session, target_opers, ntargets)));
        },
      ),
    stage: (name: string) =>
      waiting(
        name,
        undefined,
        (
          session: Handle,
          handle: string,
          inputs: CArray<Tensor>,
          input_values: CArray<TF_Tensor>,
          ninputs: number,
          outputs: CArray<Tensor>,
          output_values: Results,
          noutputs: number,
          target_opers: CArray<Target>,
          ntargets: number,
        ) =>
          exchange(
            session,
            inputs,
            input_values,
            ninputs,
            outputs,
            output_values,
            noutputs,
            target_opers,
            ntargets,
            (request) => open(session).continuePartialRun(readString(handle), request),
          ),
      ),
    devices: (name: string) =>
      reporting(name, null, (session: Handle) => new TF_DeviceList(open(session).context.devices)),
    close: (name: string) => waiting(name, undefined, async (session: Handle) => open(session).close()),
    delete: (name: string) => reporting(name, undefined, (session: Handle | null) => destroy(type, session)),
  };
}

const byOutput = family(
  TF_Session,
  ({ graph }, output: TF_Output) => {
    const { oper, index } = readPort(output);
    return `${graph.own(oper).name}:${index}`;
  },
  ({ graph }, oper: TF_Operation) => graph.own(liveOperation(oper)).name,
);
const byName = family(
  TF_DeprecatedSession,
  (_, name: string) => readString(name),
  (_, name: string) => readString(name),
);

/** Runs what the outputs and targets need, cut at the inputs. The caller keeps the inputs, and deletes the outputs. */
export const TF_SessionRun = byOutput.run("TF_SessionRun");
/** Declares a run that will be fed and fetched in stages, and writes its handle. */
export const TF_SessionPRunSetup = byOutput.setUp("TF_SessionPRunSetup");
/** One stage of a partial run. Each input and output is given once. */
export const TF_SessionPRun = byOutput.stage("TF_SessionPRun");
/** The devices that its nodes may ask for. */
export const TF_SessionListDevices = byOutput.devices("TF_SessionListDevices");
/** Cancels the runs under way, and frees its variables. Later runs are `TF_CANCELLED`. */
export const TF_CloseSession = byOutput.close("TF_CloseSession");
/** Closes it too, if it is open. */
export const TF_DeleteSession = byOutput.delete("TF_DeleteSession");

/** `TF_SessionRun`, with tensors named `node:index` and targets `node`. */
export const TF_Run = byName.run("TF_Run");
/** `TF_SessionPRunSetup`, by name. */
export const TF_PRunSetup = byName.setUp("TF_PRunSetup");
/** `TF_SessionPRun`, by name. */
export const TF_PRun = byName.stage("TF_PRun");
/** As `TF_SessionListDevices`. */
export const TF_DeprecatedSessionListDevices = byName.devices("TF_DeprecatedSessionListDevices");
/** As `TF_CloseSession`. */
export const TF_CloseDeprecatedSession = byName.close("TF_CloseDeprecatedSession");
/** As `TF_DeleteSession`. */
export const TF_DeleteDeprecatedSession = byName.delete("TF_DeleteDeprecatedSession");
