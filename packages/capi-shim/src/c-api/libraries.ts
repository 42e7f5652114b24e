// A shared library is an ES module, named by a path or a URL.
import { findOpDef, OpListSchema } from "@eagerflow/core/formats";
import { deleter, plain, waiting } from "../convention/functions.ts";
import { live } from "../convention/misuse.ts";
import { registerFileSystems, type TF_FilesystemPluginInfo } from "../experimental/filesystem-plugin.ts";
import { bufferOf, type TF_Buffer } from "../objects/buffer.ts";
import { TF_Library } from "../objects/library.ts";

/** Imports a module that registers ops and kernels, as it loads or in a `TF_InitKernel` that it exports. */
export const TF_LoadLibrary = waiting("TF_LoadLibrary", null, async (library_filename: string) => {
  const handle = await TF_Library.load(library_filename);
  handle.initializeKernels();
  return handle;
});

/** A serialised `OpList` of the ops that the library defined. */
export const TF_GetOpList = plain(
  "TF_GetOpList",
  (lib_handle: TF_Library): TF_Buffer =>
    bufferOf(OpListSchema, { op: live(TF_Library, lib_handle).ops.map(findOpDef) }),
);

/** The library's ops and kernels stay. */
export const TF_DeleteLibraryHandle = deleter("TF_DeleteLibraryHandle", TF_Library);

/** Imports a module, and registers the file systems that its `TF_InitPlugin` describes. */
export const TF_RegisterFilesystemPlugin = waiting(
  "TF_RegisterFilesystemPlugin",
  undefined,
  async (plugin_filename: string) => {
    const handle = await TF_Library.load(plugin_filename);
    await registerFileSystems(handle.symbol("TF_InitPlugin") as (plugin_info: TF_FilesystemPluginInfo) => void);
  },
);
