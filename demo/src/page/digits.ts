// The first panel: training with a live loss curve, and reading what is drawn.
import * as Plot from "@observablehq/plot";
import { proxy } from "comlink";
import type { Progress } from "../../../examples/digits/model.ts";
import { byId, element, reporting, say } from "./elements.ts";
import { Pad, toPixels } from "./pad.ts";
import type { Session } from "./session.ts";

const LOSS_RANGE = [0.001, 4];
const percent = (share: number, digits = 0) => `${(100 * share).toFixed(digits)}%`;

/** Gives a function that draws `history` at the next frame. */
function createChart(history: Progress[]): () => void {
  const chart = byId("loss-chart");
  let frame = 0;
  const draw = () => {
    const line = { x: "done", y: "loss", stroke: "var(--accent)" };
    const figure = Plot.plot({
      width: chart.clientWidth,
      height: chart.clientHeight,
      marginLeft: 44,
      marginRight: 16,
      marginBottom: 38,
      marginTop: 26,
      style: "font-size: 12px",
      x: {
        label: "step",
        domain: [0, history[0]?.total ?? 1],
        ticks: history.length > 0 ? chart.clientWidth / 100 : [],
        tickSize: 0,
      },
      y: {
        label: "loss",
        type: "log",
        domain: LOSS_RANGE,
        ticks: [0.001, 0.01, 0.1, 1],
        tickFormat: "~g",
        tickSize: 0,
        grid: true,
        clamp: true,
      },
      marks: [
        Plot.line(history, { ...line, strokeOpacity: 0.3, strokeWidth: 1 }),
        Plot.line(history, Plot.windowY({ k: 12, anchor: "end" }, { ...line, strokeWidth: 2.5 })),
      ],
    });
    chart.replaceChildren(figure);
  };
  const schedule = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(draw);
  };
  new ResizeObserver(schedule).observe(chart);
  return schedule;
}

/** Gives a function that reads the pad again. */
function createReader(session: Session): () => void {
  const cells = Array.from({ length: 64 }, () => element("i", {}));
  const bars = Array.from({ length: 10 }, (_, digit) => element("li", {}, element("i", {}), String(digit)));
  byId("pixels").append(...cells);
  byId("probabilities").append(...bars);
  const verdict = byId("verdict");

  async function read(): Promise<void> {
    const pixels = pad.strokes.length > 0 ? toPixels(pad.strokes) : undefined;
    const probabilities = pixels && (await session.call((remote) => remote.readDigit(pixels)));
    for (const [i, cell] of cells.entries()) cell.style.opacity = String(pixels?.[i] ?? 0);
    const best = probabilities?.indexOf(Math.max(...probabilities)) ?? -1;
    for (const [digit, bar] of bars.entries()) {
      bar.style.setProperty("--share", String(probabilities?.[digit] ?? 0));
      bar.classList.toggle("best", digit === best);
    }
    byId("digit").textContent = best < 0 ? "" : String(best);
    if (probabilities) say(verdict, `Read as ${best}, ${percent(probabilities[best])} sure.`);
    else say(verdict, pixels ? "Train the network first, and it will read this." : "Nothing drawn yet.");
  }

  // One read at a time, and one more if the drawing changed meanwhile.
  let isStale = false;
  async function refresh(): Promise<void> {
    isStale = true;
    if (verdict.ariaBusy === "true") return;
    verdict.ariaBusy = "true";
    while (isStale) {
      isStale = false;
      await reporting(verdict, read);
    }
    verdict.ariaBusy = "false";
  }

  const pad = new Pad(refresh);
  byId("clear").onclick = () => pad.clear();
  return refresh;
}

export function startDigits(session: Session): void {
  const [button, status] = [byId("train"), byId("training-status")];
  const history: Progress[] = [];
  const drawChart = createChart(history);
  const readPad = createReader(session);
  let isTraining = false;

  async function train(): Promise<void> {
    history.length = 0;
    byId("accuracy").textContent = "–";
    say(status, "Training…");
    const start = performance.now();
    const seconds = () => `${((performance.now() - start) / 1000).toFixed(1)} s`;
    const show = (progress: Progress) => {
      history.push(progress);
      byId("step").textContent = progress.done.toLocaleString("en");
      byId("loss").textContent = progress.loss.toFixed(3);
      byId("seconds").textContent = seconds();
      drawChart();
      readPad();
    };
    const accuracy = percent(await session.call((remote) => remote.trainDigits(proxy(show))), 1);
    byId("accuracy").textContent = accuracy;
    const { done, total } = history[history.length - 1];
    say(status, `${done < total ? "Stopped" : "Done"}. It reads ${accuracy} of the held-out digits correctly.`);
  }

  button.onclick = async () => {
    if (isTraining) return reporting(status, () => session.call((remote) => remote.stopTraining()));
    isTraining = true;
    button.textContent = "Stop";
    await reporting(status, train);
    isTraining = false;
    button.textContent = "Train again";
  };
}
