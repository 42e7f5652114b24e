// The third panel: the project's own benchmark, with each cell in a new worker.
import type { Job } from "../../../bench/src/job.ts";
import { instantiate, type Sizing, workloadNames } from "../../../bench/src/workloads/index.ts";
import type { DeviceReport } from "../worker/device.ts";
import { byId, element, reporting, say } from "./elements.ts";
import { Session } from "./session.ts";

const HEADINGS = ["Workload", "Size", "Eager, ms", "tf.function, ms"];
const ENGINES = ["eagerflow", "eagerflow-fn"] as const;
const SAMPLING = { seconds: 0.25, samples: 3 };

const showTime = (milliseconds: number) => milliseconds.toFixed(milliseconds < 1 ? 3 : milliseconds < 100 ? 2 : 0);

export function startBenchmark(device: DeviceReport): void {
  const [button, status, table] = [byId("measure"), byId("benchmark-status"), byId<HTMLTableElement>("times")];
  const [copy, progress] = [byId<HTMLButtonElement>("copy"), byId<HTMLProgressElement>("benchmark-progress")];
  const threads = crossOriginIsolated ? navigator.hardwareConcurrency : 1;
  let running: Session | undefined;
  let report: string[] = [];

  async function measure(job: Pick<Job, "workload" | "engine" | "size">): Promise<string> {
    const session = new Session();
    running = session;
    const whole: Job = { ...job, ...SAMPLING, threads, device: device.type === "GPU" ? "gpu" : "cpu" };
    const { ms, error } = await session.call((remote) => remote.measure(whole)).finally(() => session.stop());
    return ms === undefined ? `failed: ${error}` : showTime(ms);
  }

  async function run(): Promise<void> {
    const size = byId<HTMLSelectElement>("size").value as Sizing["size"];
    // A cold start cannot be timed from a page that has loaded the library already.
    const workloads = workloadNames.map((name) => instantiate(name, { size })).filter(({ isCold }) => !isCold);
    const title = `eagerflow on the ${device.type} (${device.description}), size ${size}`;
    report = [title, navigator.userAgent, "", `| ${HEADINGS.join(" | ")} |`, "| --- | --- | ---: | ---: |"];
    table.tHead?.replaceChildren(element("tr", {}, ...HEADINGS.map((text) => element("th", { scope: "col" }, text))));
    table.tBodies[0].replaceChildren();
    Object.assign(progress, { max: workloads.length, value: 0 });
    copy.disabled = true;
    for (const { name, note } of workloads) {
      say(status, `Measuring ${name}…`);
      const cells = [note];
      for (const engine of ENGINES) cells.push(await measure({ workload: name, engine, size }));
      const heading = element("th", { scope: "row" }, name);
      table.tBodies[0].append(element("tr", {}, heading, ...cells.map((text) => element("td", {}, text))));
      report.push(`| ${[name, ...cells].join(" | ")} |`);
      byId("results").hidden = false;
      copy.disabled = false;
      progress.value++;
    }
    say(status, "Done. Each time is a median, and includes reading the result.");
  }

  button.onclick = async () => {
    if (running) {
      running.stop();
      return say(status, "Stopped.");
    }
    button.textContent = "Stop";
    await reporting(status, run);
    running = undefined;
    button.textContent = "Run again";
  };
  copy.onclick = async () => {
    try {
      await navigator.clipboard.writeText(`${report.join("\n")}\n`);
      say(status, "Copied as a Markdown table.");
    } catch {
      getSelection()?.selectAllChildren(table);
      say(status, "The browser refused the clipboard. The table is selected, so copy it yourself.", true);
    }
  };
}
