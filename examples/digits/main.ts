// Trains a small convolutional network to read handwritten digits.
import * as tf from "eagerflow";
import { type Digits, loadEmbedded, loadMnist, shuffledBatches } from "./data.ts";
import { drawDigits, showProgress } from "./display.ts";
import { runCommand } from "./options.ts";

const BATCH_SIZE = 32;
const LEARNING_RATE = 3e-3;
/** Enough to converge: several passes over a small set, one over the whole of MNIST. */
const IMAGES_TO_SEE = 50_000;
const MOST_EPOCHS = 12;

/** Two rounds of convolution and pooling, then two dense layers. */
function createModel({ height, width }: Digits) {
  const layer = (seed: number, inputs: number[], outputs: number) => {
    const deviation = Math.sqrt(2 / inputs.reduce((a, b) => a * b));
    return {
      weights: tf.variable(tf.randomNormal([...inputs, outputs], 0, deviation, "float32", seed)),
      bias: tf.variable(tf.zeros([outputs])),
    };
  };
  const features = Math.floor(height / 4) * Math.floor(width / 4) * 32;
  const convolutions = [layer(1, [3, 3, 1], 16), layer(2, [3, 3, 16], 32)];
  const hidden = layer(3, [features], 128);
  const output = layer(4, [128], 10);

  return {
    variables: [...convolutions, hidden, output].flatMap(({ weights, bias }) => [weights, bias]),
    logits(images: tf.Tensor): tf.Tensor {
      let x = images;
      for (const { weights, bias } of convolutions) {
        x = tf.maxPool(tf.conv2d(x, weights, 1, "same").add(bias).relu(), 2, 2, "valid");
      }
      x = x.reshape([-1, features]).matMul(hidden.weights).add(hidden.bias).relu();
      return x.matMul(output.weights).add(output.bias);
    },
  };
}
type Model = ReturnType<typeof createModel>;

const toImages = ({ pixels, labels, height, width }: Digits) => tf.tensor(pixels, [labels.length, height, width, 1]);

async function train(model: Model, digits: Digits): Promise<void> {
  const images = toImages(digits);
  const labels = tf.oneHot(tf.tensor(digits.labels), 10).toFloat();
  const epochs = Math.min(MOST_EPOCHS, Math.ceil(IMAGES_TO_SEE / digits.labels.length));
  const batches = shuffledBatches(digits.labels.length, BATCH_SIZE, epochs);
  const optimizer = tf.train.adam(LEARNING_RATE);

  for (const [step, batch] of batches.entries()) {
    optimizer.setLearningRate(LEARNING_RATE * (1 - step / batches.length));
    // `tidy` frees every tensor that the step makes, but for the one it returns.
    using loss = tf.tidy(() => {
      const rows = tf.tensor(batch);
      const tape = new tf.GradientTape();
      const loss = tape.record(() =>
        tf.losses.softmaxCrossEntropy(labels.gather(rows), model.logits(images.gather(rows))),
      );
      const gradients = tape.gradient(loss, model.variables);
      optimizer.applyGradients(model.variables.map(({ name }, i) => ({ name, tensor: gradients[i] })));
      return loss;
    });
    // A read waits for the device, so most steps go without one.
    const done = step + 1;
    if (done % 10 === 0 || done === batches.length) showProgress(done, batches.length, (await loss.data())[0]);
  }
}

async function predict(model: Model, digits: Digits): Promise<number[]> {
  using images = toImages(digits);
  const predictions: number[] = [];
  for (let start = 0; start < digits.labels.length; start += 500) {
    const count = Math.min(500, digits.labels.length - start);
    using best = tf.tidy(() => model.logits(images.slice(start, count)).argMax(1));
    predictions.push(...(await best.data()));
  }
  return predictions;
}

await runCommand(async ({ device, mnist }) => {
  const { training, test } = mnist === undefined ? loadEmbedded() : loadMnist(mnist);
  await tf.init({ device });
  const model = createModel(training);
  console.log(`device: ${model.variables[0].device}`);
  console.log(`data: ${training.labels.length} training and ${test.labels.length} test images`);

  await train(model, training);

  const predictions = await predict(model, test);
  drawDigits(test, predictions);
  const correct = predictions.filter((digit, i) => digit === test.labels[i]).length;
  console.log(`test accuracy: ${((100 * correct) / predictions.length).toFixed(1)}%`);
});
