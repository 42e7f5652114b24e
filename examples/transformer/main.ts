// Trains a small transformer on a text file, one character at a time, and then lets it write.
import process from "node:process";
import { parseArgs } from "node:util";
import * as tf from "eagerflow";
import { countOption, deviceOption, InputError, runCommand } from "../command.ts";
import { showProgress } from "../progress.ts";
import { createTransformer, type Past, type Transformer } from "./model.ts";
import { readText, Vocabulary } from "./text.ts";

const USAGE = "transformer/main.ts FILE [--steps N] [--prompt TEXT] [--length N] [--temperature T] [--device CPU|GPU]";
const LONGEST_CONTEXT = 64;
const BATCH_SIZE = 16;
const LEARNING_RATE = 1e-2;
const WARM_UP_STEPS = 20;

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      steps: { type: "string", default: "1000" },
      prompt: { type: "string" },
      length: { type: "string", default: "400" },
      temperature: { type: "string", default: "0.7" },
      device: { type: "string" },
    },
  });
  if (positionals.length !== 1) throw new InputError(`name one text file; usage: ${USAGE}`);
  const temperature = Number(values.temperature);
  if (!(temperature >= 0)) throw new InputError(`--temperature is "${values.temperature}"; expected 0 or more`);
  const [steps, length] = [countOption("steps", values.steps), countOption("length", values.length)];
  return {
    file: positionals[0],
    prompt: values.prompt,
    steps,
    length,
    temperature,
    device: deviceOption(values.device),
  };
}

async function train(model: Transformer, tokens: Int32Array, context: number, steps: number): Promise<void> {
  using text = tf.tensor(tokens);
  const optimizer = tf.train.adam(LEARNING_RATE, 0.9, 0.99);
  // Traced at the first call, and replayed after that.
  const step = tf.function((starts: tf.Tensor) => {
    const passages = text.gather(starts.add(tf.range(0, context + 1, 1, "int32")));
    const [inputs, targets] = [passages.slice([0, 0], [-1, context]), passages.slice([0, 1])];
    const loss = () => {
      const { logits } = model.forward(inputs);
      return tf.losses.softmaxCrossEntropy(tf.oneHot(targets, logits.shape[2]).toFloat(), logits);
    };
    return optimizer.minimize(loss, true, model.variables);
  });

  for (let done = 1; done <= steps; done++) {
    optimizer.setLearningRate(LEARNING_RATE * Math.min(done / WARM_UP_STEPS, 1) * (1 - (done - 1) / steps));
    using starts = tf.randomUniformInt([BATCH_SIZE, 1], 0, tokens.length - context, done);
    using loss = step(starts);
    if (done % 10 === 0 || done === steps) showProgress(done, steps, (await loss.data())[0]);
  }
  step.dispose();
  optimizer.dispose();
}

/** After the prompt, each step runs one token: the cache holds the keys and values of those before it. */
async function* sample(model: Transformer, prompt: Int32Array, length: number, temperature: number) {
  let state = { tokens: tf.tensor(prompt, [1, prompt.length]), cache: [] as Past[] };
  for (let written = 0; written < length; written++) {
    const previous = state;
    state = tf.tidy(() => {
      const { logits, cache } = model.forward(previous.tokens, previous.cache);
      const last = logits.slice([0, logits.shape[1] - 1, 0]).squeeze([1]);
      const token = temperature < 1e-6 ? last.argMax(1) : tf.multinomial(last.div(temperature), 1, written);
      return { tokens: token.reshape([1, 1]), cache };
    });
    tf.dispose(previous);
    yield (await state.tokens.data<Int32Array>())[0];
  }
  tf.dispose(state);
}

await runCommand(USAGE, async () => {
  const { file, device, steps, length, temperature, ...options } = readOptions();
  const text = await readText(file);
  const vocabulary = new Vocabulary(text);
  const { characters } = vocabulary;
  if (characters.length < 2) throw new InputError(`${file} needs at least two different characters to learn from`);
  const tokens = vocabulary.encode(text);
  const prompt = options.prompt ? vocabulary.encode(options.prompt) : tokens.subarray(0, 1);
  const context = Math.min(LONGEST_CONTEXT, tokens.length >> 1);

  const { defaultDevice } = await tf.init({ device });
  const model = createTransformer(characters.length, context);
  console.log(`device: ${defaultDevice.name}`);
  console.log(`text: ${tokens.length} characters of ${characters.length} kinds`);
  await train(model, tokens, context, steps);

  process.stdout.write(`\n${Array.from(prompt, (token) => characters[token]).join("")}`);
  for await (const token of sample(model, prompt, length, temperature)) process.stdout.write(characters[token]);
  process.stdout.write("\n");
});
