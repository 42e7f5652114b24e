// A file system in memory, with the defaults that fill in for the operations it leaves out.
export default async (c, log, h) => {
  const { s } = h;
  // A directory is null, and a file is an array of bytes.
  const files = new Map([["/", null]]);
  const calls = [];
  const fail = (status, name) => c.TF_SetStatus(status, c[`TF_${name}`], name);
  const below = (dir) =>
    [...files.keys()].filter((path) => path !== "/" && (path.replace(/\/[^/]*$/, "") || "/") === dir);
  const filesystem_ops = {
    init(fs) {
      fs.plugin_filesystem = { name: "mine" };
    },
    cleanup() {},
    new_writable_file(fs, path, file) {
      calls.push(`open ${path} on ${fs.plugin_filesystem.name}`);
      file.plugin_file = [];
      files.set(path, file.plugin_file);
    },
    new_random_access_file(_, path, file, status) {
      file.plugin_file = files.get(path);
      if (!file.plugin_file) fail(status, "NOT_FOUND");
    },
    create_dir: (_, path) => void files.set(path, null),
    delete_file(_, path, status) {
      if (path.endsWith("locked")) fail(status, "PERMISSION_DENIED");
      else files.delete(path);
    },
    delete_dir(_, path, status) {
      if (below(path).length > 0) fail(status, "FAILED_PRECONDITION");
      else files.delete(path);
    },
    path_exists: (_, path, status) => fail(status, files.has(path) ? "OK" : "NOT_FOUND"),
    stat(_, path, stats, status) {
      if (!files.has(path)) return fail(status, "NOT_FOUND");
      Object.assign(stats, {
        length: files.get(path)?.length ?? 0,
        mtime_nsec: 0,
        is_directory: files.get(path) === null,
      });
    },
    get_children(_, path, entries) {
      entries[0] = below(path).map((child) => child.split("/").pop());
      return entries[0].length;
    },
  };
  const writable_file_ops = {
    cleanup: () => void calls.push("cleanup"),
    append: (file, buffer, n) => void file.plugin_file.push(...buffer.subarray(0, n)),
    close: () => void calls.push("close"),
  };
  const random_access_file_ops = {
    cleanup() {},
    read(file, offset, n, buffer, status) {
      const bytes = file.plugin_file.slice(Number(offset), Number(offset) + n);
      buffer.set(bytes);
      fail(status, bytes.length < n ? "OUT_OF_RANGE" : "OK");
      return bytes.length;
    },
  };
  await c.TF_CreateDir("mock:///a", s);
  log("before registering", h.code());
  const ops = [{ scheme: "mock", filesystem_ops, writable_file_ops, random_access_file_ops }];
  await c.TF_RegisterFilesystemPlugin(
    h.plugin({ TF_InitPlugin: (info) => void Object.assign(info, { num_schemes: 1, ops }) }),
    s,
  );
  log("registered", h.code());

  for (const dir of ["a", "a/b", "a/c"]) await c.TF_CreateDir(`mock:///${dir}`, s);
  for (const path of ["a//b/../one", "a/b/locked", "a/c/two"]) {
    const file = [null];
    await c.TF_NewWritableFile(`mock:///${path}`, file, s);
    await c.TF_AppendWritableFile(file[0], "hello", 5, s);
    await c.TF_FlushWritableFile(file[0], s);
    const flushed = h.code();
    await c.TF_CloseWritableFile(file[0], s);
    log(path, flushed, h.code(), calls.splice(0));
  }
  await h.context();
  log("ReadFile", await h.result("ReadFile", [h.handle("mock:///a/one", c.TF_STRING)]));
  const undeletedFiles = [0],
    undeletedDirs = [0];
  await c.TF_DeleteRecursively("mock:///a", undeletedFiles, undeletedDirs, s);
  log("recursively", h.code(), undeletedFiles, undeletedDirs, [...files.keys()].sort());
};
