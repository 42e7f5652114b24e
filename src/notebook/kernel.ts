// Adapts the runtime to Deno's Jupyter kernel.
import { ambient } from "@eagerflow/core/runtime";

function isInKernel(): boolean {
  try {
    return Reflect.get(globalThis, "Deno")?.jupyter !== undefined;
  } catch {
    // Outside a kernel, the getter throws.
    return false;
  }
}

// The kernel holds a cell's promise weakly until its own microtask. Compiling in an earlier one can collect garbage,
// and the cell then fails with "Promise was collected".
if (isInKernel()) ambient.defer = (work) => setTimeout(work);
