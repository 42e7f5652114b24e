import type { ConfigProto } from "@eagerflow/core/formats";
import { type EditableGraph, GraphSession } from "@eagerflow/core/formats/editable";
import type { Context } from "@eagerflow/core/runtime";
import { StatusError } from "@eagerflow/core/tensor";
import { Opaque } from "../convention/misuse.ts";
import { TFE_ContextOptions } from "./context.ts";
import { changeHolders } from "./graph.ts";

/** What a session is to be made with. */
export class TF_SessionOptions extends Opaque {
  static readonly kind = "TF_SessionOptions";
  readonly kind = TF_SessionOptions.kind;
  /** @internal */
  target = "";
  /** @internal */
  config: ConfigProto | undefined;

  /** @internal */
  ensureLocal(): void {
    if (this.target === "") return;
    const remedy = "leave the target empty, and reach other machines from a TFE_Context";
    throw new StatusError("NOT_FOUND", `No kind of session serves the target ${this.target}; ${remedy}`);
  }

  /** @internal Gives `open` a context with the devices that the config asks for. */
  async withContext<Result>(open: (context: Context) => Result | Promise<Result>): Promise<Result> {
    this.ensureLocal();
    const options = new TFE_ContextOptions();
    options.config = this.config;
    const context = await options.createContext();
    try {
      return await open(context);
    } catch (error) {
      context.dispose();
      throw error;
    }
  }

  /** @internal */
  open(graph: EditableGraph): Promise<GraphSession> {
    return this.withContext((context) => new GraphSession(graph, context));
  }
}

/** What the two kinds of session share. */
export abstract class SessionHandle extends Opaque {
  /** @internal */
  readonly session: GraphSession;

  /** @internal */
  constructor(session: GraphSession) {
    super();
    this.session = session;
    changeHolders(session.graph, 1);
  }

  /** @internal */
  override release(): void {
    this.session.close();
    changeHolders(this.session.graph, -1);
  }
}

/** Runs a `TF_Graph`, and has the values of its variables. */
export class TF_Session extends SessionHandle {
  static readonly kind = "TF_Session";
  readonly kind = TF_Session.kind;
}

/** A session with a graph of its own, which is extended with `GraphDef`s and run by name. */
export class TF_DeprecatedSession extends SessionHandle {
  static readonly kind = "TF_DeprecatedSession";
  readonly kind = TF_DeprecatedSession.kind;
}
