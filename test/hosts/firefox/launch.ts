// Debian's Firefox, which Playwright cannot drive. The page reports through `dump`, which goes to standard output.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { createInterface } from "node:readline";
import { findFirefox } from "../../../scripts/hosts/programs.ts";

const REPORT = "report: ";

/** With these and `--offline`, the browser reaches 127.0.0.1 and nothing else. */
const PREFERENCES = {
  "browser.dom.window.dump.enabled": true,
  "network.dns.disabled": true,
  "network.proxy.type": 0,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "dom.max_script_run_time": 0,
};

/** A page that reports what the `run` of the module at `path` gives, or how it failed. */
export function reportingPage(path: string): string {
  return `<script type="module">
    const outcome = await import(${JSON.stringify(path)}).then(({ run }) => run()).catch((error) => ({ error: String(error) }));
    dump("\\n${REPORT}" + JSON.stringify(outcome) + "\\n");
  </script>`;
}

/** Opens a `reportingPage`, and gives its report. */
export async function reportFromFirefox(url: string, timeout: number): Promise<unknown> {
  const profile = mkdtempSync(join(tmpdir(), "eagerflow-firefox-"));
  const lines = Object.entries(PREFERENCES).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`);
  writeFileSync(join(profile, "user.js"), lines.join("\n"));
  const flags = ["--headless", "--no-remote", "--offline", "--profile", profile, url];
  const env = { ...process.env, HOME: profile };
  const firefox = spawn(findFirefox() as string, flags, { env, timeout, stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(firefox, "exit");
  try {
    for await (const line of createInterface(firefox.stdout)) {
      if (line.startsWith(REPORT)) return JSON.parse(line.slice(REPORT.length));
    }
    throw new Error("Firefox ended, or ran out of time, before the page reported");
  } finally {
    firefox.kill();
    await ended;
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
