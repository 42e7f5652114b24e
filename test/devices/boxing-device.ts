import * as tf from "eagerflow";
import { CustomDevice } from "eagerflow/extend";

let count = 0;

/** Keeps each tensor in a box, runs ops on the CPU, and notes all that it is asked. */
export class BoxingDevice extends CustomDevice<tf.Tensor> {
  log = [];
  boxes = 0;

  constructor(name = `/job:localhost/replica:0/task:0/device:BOX:${count++}`) {
    super(name);
  }

  box(inner) {
    this.boxes++;
    const isPending = inner.partialShape === null || inner.partialShape.includes(-1);
    const finalShape = isPending ? inner.ready().then(({ shape }) => shape) : undefined;
    return this.handle(tf.keep(inner), { dtype: inner.dtype, shape: inner.partialShape }, finalShape);
  }

  execute({ definition, inputs, runOn }) {
    this.log.push(definition.name);
    const unboxed = inputs.map((input) => this.dataOf(input));
    return runOn("CPU", unboxed).map((output) => this.box(output));
  }

  copyIn(source) {
    this.log.push("in");
    return this.box(tf.tensor(source.dataSync(), source.shape, source.dtype));
  }

  copyOut(tensor, target) {
    this.log.push("out");
    return this.dataOf(tensor).to(target);
  }

  release(inner) {
    this.boxes--;
    inner.dispose();
  }
}
