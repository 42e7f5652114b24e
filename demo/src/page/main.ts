// Opens the device, and starts the three panels.
import { startBenchmark } from "./benchmark.ts";
import { startDigits } from "./digits.ts";
import { byId, reporting } from "./elements.ts";
import { startModels } from "./models.ts";
import { Session, wantedDevice } from "./session.ts";

byId(`use-${wantedDevice ?? "auto"}`).setAttribute("aria-current", "true");

await reporting(byId("device-reason"), async () => {
  const session = new Session();
  const device = await session.openDevice();
  byId("device-type").textContent = `Running on the ${device.type}`;
  byId("device-description").textContent = device.description;
  byId("device-reason").textContent = device.reasons.join(" ");
  startDigits(session);
  startModels();
  startBenchmark(device);
  byId("panels").inert = false;
});
