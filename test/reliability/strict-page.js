// What an app does, in a page whose policy is `script-src 'self'`. It shows the outcome in an <output> element.
const device = new URL(import.meta.url).searchParams.get("device");

async function work(tf) {
  const context = await tf.init({ device, threads: 2 });
  const weights = tf.variable(tf.tensor([[1], [2]]));
  const optimizer = tf.train.sgd(0.125);
  const step = tf.function((x) => optimizer.minimize(() => x.matMul(weights).square().sum(), true));
  const losses = [];
  for (let count = 0; count < 3; count++) losses.push(await step(tf.tensor([[1, 1]])).array());

  await tf.saveCheckpoint("ram://strict/at", { weights });
  weights.assign(tf.zerosLike(weights));
  await tf.restoreCheckpoint("ram://strict/at", { weights });

  const { serving_default } = (await tf.loadSavedModel(`${location.origin}/model/`)).signatures;
  const inputs = Object.entries(serving_default.inputs).map(([name, { shape }]) => [name, tf.ones(shape.with(0, 1))]);
  const [prediction] = Object.values(serving_default(Object.fromEntries(inputs)));

  const worker = await tf.createWorker().then(
    () => "started",
    ({ code, message }) => `${code} ${message}`,
  );
  return {
    losses,
    restored: await weights.array(),
    prediction: Array.from(await prediction.data()),
    text: await tf.raw.StringUpper({ input: "strict" }).array(),
    half: await tf.tensor([1.5]).cast("float16").square().array(),
    description: context.defaultDevice.description,
    worker,
  };
}

const outcome = await import("/library/index.js").then(work).catch((error) => ({ error: `${error}\n${error.stack}` }));
const output = document.createElement("output");
output.textContent = JSON.stringify({ ...outcome, isIsolated: crossOriginIsolated });
document.body.append(output);
