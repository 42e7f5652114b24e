// Runs one of the GPU's kernels on the CPU. This code loads when a kernel first needs more than one binding holds.
import type { Backend, Kernel } from "../ir/index.ts";
import type { HostData } from "../tensor/index.ts";

const programs = new WeakMap<Kernel, unknown>();

export function runOn(
  backend: Backend,
  ...[kernel, sizes, contents, parameters]: Parameters<NonNullable<Backend["spill"]>>
): (HostData | undefined)[] {
  if (!programs.has(kernel)) programs.set(kernel, backend.compile(kernel));
  const buffers: unknown[] = [];
  try {
    for (const [position, { slot }] of kernel.buffers.entries()) {
      const [{ dtype, length }, data] = [sizes[slot], contents[position]];
      buffers[slot] = data === true ? backend.allocate(dtype, length) : backend.upload(dtype, data);
    }
    backend.launch(programs.get(kernel), buffers, parameters);
    return kernel.buffers.map(({ slot, access }) =>
      access === "read" ? undefined : backend.readSync?.(buffers[slot]),
    );
  } finally {
    for (const buffer of buffers) if (buffer !== undefined) backend.free(buffer);
  }
}
