// Installs the dependencies unless they are up to date. Plain JavaScript, since a fresh clone has only Node.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import process from "node:process";

const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
const { packageManager, engines } = JSON.parse(read("package.json"));

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

const leastNode = engines.node.replace(">=", "");
if (process.versions.node.localeCompare(leastNode, "en", { numeric: true }) < 0) {
  fail(`this is Node ${process.versions.node}; eagerflow needs ${leastNode} or later`);
}

if (read("node_modules/.pnpm/lock.yaml") !== read("pnpm-lock.yaml")) {
  console.log(`Installing the dependencies with ${packageManager}...`);
  const flags = "--frozen-lockfile --prod=false --ignore-scripts --config.confirmModulesPurge=false --loglevel=warn";
  const { status } = spawnSync(`npx --yes ${packageManager} install ${flags}`, { stdio: "inherit", shell: true });
  if (status !== 0) fail("the dependencies could not be installed");
}
