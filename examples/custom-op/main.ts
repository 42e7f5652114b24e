// Draws the Mandelbrot set with a custom op, and measures its area with built-in ones.
import { parseArgs } from "node:util";
import * as tf from "eagerflow";
import { deviceOption, runCommand } from "../command.ts";
import { escapeTime } from "./escape-time.ts";

const VIEW = { left: -2.1, right: 0.6, top: 1.2 };
const LIMIT = 500;
const SHADES = " .:-=+*%@";

function stepsOver(columns: number, rows: number): tf.Tensor {
  const reals = tf.linspace(VIEW.left, VIEW.right, columns);
  return escapeTime({ reals, imaginaries: tf.linspace(VIEW.top, -VIEW.top, rows), limit: LIMIT });
}

await runCommand("custom-op/main.ts [--device CPU|GPU]", async () => {
  const { values } = parseArgs({ options: { device: { type: "string" } } });
  await tf.init({ device: deviceOption(values.device) });

  using shades = tf.tidy(() => {
    const brightness = stepsOver(78, 31).toFloat().log().div(Math.log(LIMIT));
    return brightness.mul(SHADES.length - 1).round();
  });
  for (const row of (await shades.array()) as number[][]) console.log(row.map((shade) => SHADES[shade]).join(""));

  // On a GPU the 160,000 counts stay there, and only their mean comes back.
  using share = tf.tidy(() => stepsOver(400, 400).equal(LIMIT).toFloat().mean());
  const area = (await share.data())[0] * (VIEW.right - VIEW.left) * 2 * VIEW.top;
  console.log(`area: ${area.toFixed(2)}, on ${share.device}`);
});
