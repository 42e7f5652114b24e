import * as tf from "eagerflow";
import { inputsOf, type RecordedCall } from "./recording.ts";

type Step = () => tf.Tensor;

/** Takes a few steps that push the first output of `call` towards zero, and gives their losses. */
export async function fineTune(
  model: tf.SavedModel,
  call: RecordedCall,
  compile: (step: Step) => Step = (step) => step,
): Promise<number[]> {
  const inputs = inputsOf(call);
  const optimizer = tf.train.adam(1e-4);
  const loss = () =>
    Object.values(model.signatures[call.signature as string](inputs))[0]
      .square()
      .mean();
  const step = compile(() => optimizer.minimize(loss, true, model.trainableVariables) as tf.Tensor);
  const losses: number[] = [];
  for (let count = 0; count < 4; count++) losses.push((await tf.tidy(step).data())[0]);
  return losses;
}
