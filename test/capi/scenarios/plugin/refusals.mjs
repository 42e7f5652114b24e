// Libraries that are missing or incomplete, and the defaults and limits of a small file system.
export default async (c, log, h) => {
  const { s } = h;
  for (const name of [
    "TF_LoadLibrary",
    "TF_LoadPluggableDeviceLibrary",
    "TF_LoadSharedLibrary",
    "TF_RegisterFilesystemPlugin",
  ]) {
    log(name, (await c[name](`${h.tmp}/absent.mjs`, s)) ?? null, h.code());
  }
  await c.TF_RegisterFilesystemPlugin(h.plugin({ other() {} }), s);
  log("no entry point", h.code());
  const ok = (status) => c.TF_SetStatus(status, c.TF_OK, "");
  const base = { init: (_, status) => ok(status), cleanup() {} };
  const register = async (label, ...ops) => {
    await c.TF_RegisterFilesystemPlugin(
      h.plugin({ TF_InitPlugin: (info) => void Object.assign(info, { num_schemes: ops.length, ops }) }),
      s,
    );
    log(label, h.code());
  };
  await register("no operations", { scheme: "one" });
  await register("no init", { scheme: "one", filesystem_ops: { cleanup() {} } });
  await register("files without their table", { scheme: "one", filesystem_ops: { ...base, new_writable_file() {} } });
  await register("a table without cleanup", { scheme: "one", filesystem_ops: base, writable_file_ops: {} });
  await register("init fails", {
    scheme: "one",
    filesystem_ops: { ...base, init: (_, status) => c.TF_SetStatus(status, c.TF_ABORTED, "no") },
  });
  const calls = [];
  const filesystem_ops = {
    ...base,
    translate_name: (_, uri) => uri.toUpperCase(),
    new_writable_file: (_, path, _file, status) => void [calls.push(path), ok(status)],
    delete_recursively(_, path, files, directories, status) {
      calls.push(path);
      [files[0], directories[0]] = [3n, 4n];
      c.TF_SetStatus(status, c.TF_UNAVAILABLE, "busy");
    },
  };
  const note =
    (name, code = c.TF_OK) =>
    (_, status) =>
      void [calls.push(name), c.TF_SetStatus(status, code, name)];
  const writable_file_ops = {
    cleanup: () => void calls.push("cleanup"),
    flush: note("flush"),
    sync: note("sync", c.TF_DATA_LOSS),
  };
  const paths = { ...base, create_dir: (_, path, status) => void [calls.push(path), ok(status)] };
  await register(
    "two schemes",
    { scheme: "bare", filesystem_ops: paths },
    { scheme: "loud", filesystem_ops, writable_file_ops },
  );
  await register("a scheme again", { scheme: "bare", filesystem_ops: base });

  for (const uri of ["bare://host/a/./b/", "bare://host", "bare:///../c"]) await c.TF_CreateDir(uri, s);
  log("paths", calls.splice(0));
  for (const name of ["TF_DeleteDir", "TF_DeleteFile"]) log(name, (await c[name]("bare:///a", s)) ?? null, h.code());
  await c.TF_FileStat("bare:///a", { length: 0, mtime_nsec: 0, is_directory: 0 }, s);
  log("stat", h.code());
  const file = [null];
  await c.TF_NewWritableFile("loud://a/b", file, s);
  await c.TF_AppendWritableFile(file[0], "x", 1, s);
  log("append", h.code());
  for (const name of ["Flush", "Sync", "Flush", "Close"])
    log(name, (await c[`TF_${name}WritableFile`](file[0], s)) ?? null, h.code());
  const [files, directories] = [[0], [0]];
  await c.TF_DeleteRecursively("loud://a", files, directories, s);
  log("its own recursive deletion", files, directories, h.code(), calls);
};
