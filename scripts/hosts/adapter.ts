// Finds a WebGPU adapter for Node and its child processes, falling back on Chromium's SwiftShader.
import { spawnSync } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import process from "node:process";
import { findChromium, root } from "./programs.ts";

/** With this Dawn toggle, SwiftShader compiles a kernel that uses workgroup memory in 40 ms and not 690. */
export const FAST_COMPILE_TOGGLE = "disable-dawn-features=use_vulkan_zero_initialize_workgroup_memory_extension";

const PROBE = `
  globalThis.gpu = (await import("webgpu")).create([]);
  process.exit((await gpu.requestAdapter()) ? 0 : 1);
`;

/** Asks in a process of its own, because Dawn prints a warning for each driver that it rejects. */
export function offersAdapter(settings: Record<string, string> = {}): boolean {
  const options = { cwd: root, env: { ...process.env, ...settings }, stdio: "ignore", timeout: 60_000 } as const;
  return spawnSync(process.execPath, ["--input-type=module", "--eval", PROBE], options).status === 0;
}

function findSwiftShader(): string | undefined {
  const chromium = findChromium();
  const folders = ["/usr/lib/chromium", ...(chromium && existsSync(chromium) ? [dirname(realpathSync(chromium))] : [])];
  return folders.map((folder) => join(folder, "vk_swiftshader_icd.json")).find((file) => existsSync(file));
}

/** Whether Dawn has an adapter, after pointing this process's environment at SwiftShader if it has no other. */
export function selectAdapter(): boolean {
  // Mesa's loader prints an error without this, though it needs no display here.
  process.env.XDG_RUNTIME_DIR ??= tmpdir();
  if (offersAdapter()) return true;
  const driver = findSwiftShader();
  // A driver that the user named is never replaced: the results would be credited to the wrong one.
  if (process.env.VK_ICD_FILENAMES || !driver || !offersAdapter({ VK_ICD_FILENAMES: driver })) return false;
  process.env.VK_ICD_FILENAMES = driver;
  return true;
}
