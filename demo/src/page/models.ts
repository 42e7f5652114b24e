// The second panel: a SavedModel's signatures, each with a form that runs it.
import { fromEvent } from "file-selector";
import type { SignatureReport } from "../worker/models.ts";
import { byId, element, reporting, say } from "./elements.ts";
import { Session } from "./session.ts";

const counted = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function tensorRow(direction: string, name: string, type: string, ...details: Node[]): HTMLElement {
  const title = [element("span", { className: "tag" }, direction), element("b", {}, name), element("code", {}, type)];
  return element("div", { className: "tensor" }, element("p", {}, ...title), ...details);
}

function signatureForm(session: Session, { name, inputs, outputs, opCount, missingOps }: SignatureReport): HTMLElement {
  const fields = inputs.map((input) => ({
    ...input,
    shape: element("input", { value: input.shape, spellcheck: false, ariaLabel: `Shape of ${input.name}` }),
    values: element("input", { placeholder: "made up", spellcheck: false, ariaLabel: `Values of ${input.name}` }),
  }));
  const inputRows = fields.map(({ name, type, shape, values }) => {
    // Values have a shape of their own.
    values.oninput = () => (shape.disabled = values.value.trim() !== "");
    const labels = [element("label", {}, "Shape", shape), element("label", {}, "Values, as JSON", values)];
    return tensorRow("in", name, type, element("div", { className: "fields" }, ...labels));
  });
  const results = element("div", {}, ...outputs.map((output) => tensorRow("out", output.name, output.type)));
  const status = element("p", { className: "status", role: "status" });
  if (missingOps.length > 0) say(status, `It needs ops that eagerflow lacks: ${missingOps.join(", ")}.`, true);

  async function run(): Promise<void> {
    say(status, "Running…");
    const feeds = fields.map(({ name, shape, values }) => ({ name, shape: shape.value, values: values.value }));
    const { outputs, milliseconds } = await session.call((remote) => remote.runModel(name, feeds));
    const rows = outputs.map(({ name, type, values }) => tensorRow("out", name, type, element("samp", {}, values)));
    results.replaceChildren(...rows);
    say(status, `Ran in ${milliseconds.toFixed(1)} ms. The first run of each shape also compiles.`);
  }

  const onsubmit = (event: Event) => {
    event.preventDefault();
    reporting(status, run);
  };
  const heading = element("h3", {}, name, element("small", {}, counted(opCount, "op")));
  const actions = element("div", { className: "actions" }, element("button", { className: "primary" }, "Run"), status);
  return element("form", { className: "card", ariaLabel: name, onsubmit }, heading, ...inputRows, results, actions);
}

/** By their paths within what was dropped or picked. */
async function filesOf(event: Event): Promise<Map<string, Blob>> {
  const files = (await fromEvent(event)) as (File & { path: string })[];
  if (files.length === 0) throw new Error("That held no files. Choose the folder that has saved_model.pb in it.");
  return new Map(files.map((file) => [file.path.replace(/^\.?\//, ""), file]));
}

export function startModels(): void {
  const [zone, status, list] = [byId("drop-zone"), byId("model-status"), byId("signatures")];
  const picker = byId<HTMLInputElement>("folder");
  let current: Session | undefined;

  async function load(pending: string | Promise<Map<string, Blob>>): Promise<void> {
    const source = await pending;
    // Ending the last model's worker frees its memory, even in the middle of an endless loop.
    current?.stop();
    const session = new Session();
    current = session;
    list.replaceChildren();
    say(status, "Loading…");
    await session.openDevice();
    const { signatures, weightCount } = await session.call((remote) => remote.loadModel(source));
    list.replaceChildren(...signatures.map((signature) => signatureForm(session, signature)));
    say(status, `Loaded ${counted(signatures.length, "signature")} and ${counted(weightCount, "weight")}.`);
  }

  byId("pick").onclick = () => picker.click();
  byId("sample").onclick = () => reporting(status, () => load(new URL("sample-model/", location.href).href));
  picker.onchange = async (event) => {
    await reporting(status, () => load(filesOf(event)));
    // So that choosing the same folder again is a change.
    picker.value = "";
  };
  // The whole page takes a drop, or a near miss would open the folder in place of the page.
  document.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("over");
  };
  document.ondragleave = () => zone.classList.remove("over");
  document.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    zone.scrollIntoView({ block: "center" });
    reporting(status, () => load(filesOf(event)));
  };
}
