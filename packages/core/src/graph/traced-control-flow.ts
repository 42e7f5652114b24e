// The chunk that `tf.cond` and `tf.whileLoop` need once they cannot simply run their JavaScript.
import "./ops/control-flow.ts";

export { emitBranches, emitLoop } from "./structured.ts";
