import { checkArray, type Out, readString } from "../convention/arguments.ts";
import { deleter, plain, waiting } from "../convention/functions.ts";
import { type InitGraph, registerOptimizer } from "../experimental/optimizer-plugin.ts";
import { TF_Library } from "../objects/library.ts";

const registered = new Set<unknown>();

/** Imports a module, and calls whichever of `TF_InitGraph` and `TF_InitKernel` it exports, once. It needs one of them. */
export const TF_LoadPluggableDeviceLibrary = waiting(
  "TF_LoadPluggableDeviceLibrary",
  null,
  async (library_filename: string) => {
    const handle = await TF_Library.load(library_filename);
    const { library } = handle;
    if (!registered.has(library) && (library.exports.TF_InitGraph || !library.exports.TF_InitKernel)) {
      registerOptimizer(handle.symbol("TF_InitGraph") as InitGraph);
      registered.add(library);
    }
    handle.initializeKernels();
    return handle;
  },
);

/** The library's optimiser and kernels stay. */
export const TF_DeletePluggableDeviceLibraryHandle = deleter("TF_DeletePluggableDeviceLibraryHandle", TF_Library);

/** As in libtensorflow, there is nothing to set up, and the arguments are left as they are. */
export const TF_InitMain = plain(
  "TF_InitMain",
  (usage: string, argc: Out<number> | null, argv: Out<string[]> | null): void => {
    readString(usage);
    for (const list of [argc, argv]) checkArray(list ?? []);
  },
);
