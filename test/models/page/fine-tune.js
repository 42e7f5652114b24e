// At its first visit it loads a model from the server, trains it and saves it in the browser. Later it loads that.
import * as tf from "/library/index.js";

const SAVED = "opfs://models/fine-tuned";

async function visit() {
  await tf.init({ device: new URL(import.meta.url).searchParams.get("device") });
  const isFirst = !(await tf.io.exists(SAVED));
  const model = await tf.loadSavedModel(isFirst ? "/model/" : SAVED);
  const image = tf.range(0, 784).sin().reshape([1, 28, 28, 1]);
  const predict = () => model.signatures.serving_default({ image }).output_0;
  const loaded = await predict().array();
  if (!isFirst) return { loaded };
  const optimizer = tf.train.adam(0.01);
  const loss = () => predict().gather(3, 1).log().neg().sum();
  for (let step = 0; step < 5; step++) optimizer.minimize(loss, false, model.trainableVariables);
  await model.save(SAVED);
  return { loaded, trained: await predict().array() };
}

const output = document.createElement("output");
output.textContent = JSON.stringify(await visit().catch((error) => ({ error: `${error}\n${error.stack}` })));
document.body.append(output);
