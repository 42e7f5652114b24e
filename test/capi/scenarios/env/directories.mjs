// Directories, temporary names, clocks and the version.
export default async (c, log, h) => {
  const { s } = h;
  const at = (name) => `${h.tmp}/${name}`;
  const drain = (stream) => {
    const items = [];
    for (const item = [null]; c.TF_StringStreamNext(stream, item); ) items.push(item[0]);
    c.TF_StringStreamDone(stream);
    return items.sort();
  };
  const attempt = async (name, path) => {
    await c[name](at(path), s);
    log(name, path, h.code());
  };
  for (const path of ["a", "a", "a/b", "x/y"]) await attempt("TF_CreateDir", path);
  h.writeFile(at("a/file"), "text");
  await attempt("TF_CreateDir", "a/file");
  await attempt("TF_CreateDir", "a/file/below");
  for (const path of ["a", "a/b", "a/file", "absent"])
    log("children", path, drain(await c.TF_GetChildren(at(path), s)), h.code());
  const stats = { length: 0, mtime_nsec: 0, is_directory: 0 };
  await c.TF_FileStat(at("a"), stats, s);
  log("a directory", stats.is_directory);
  for (const path of ["a", "a/file", "absent", "a/b"]) await attempt("TF_DeleteDir", path);
  await attempt("TF_DeleteFile", "a");
  for (const path of ["a/file", "a", "a"]) {
    const [files, directories] = [[-9], [-9]];
    await c.TF_DeleteRecursively(at(path), files, directories, s);
    log("recursively", path, files, directories, h.code());
  }
  await c.TF_CreateDir("", s);
  log("no name", h.code());

  const directories = drain(c.TF_GetLocalTempDirectories());
  const names = [c.TF_GetTempFileName("txt"), c.TF_GetTempFileName("txt"), c.TF_GetTempFileName("")];
  log("temporary", directories.length > 0, new Set(names).size, names[0].endsWith(".txt"), names[2].endsWith("."));
  await c.TF_FileStat(names[0], stats, s);
  log("a temporary name exists", h.code());
  for (const name of names) await c.TF_DeleteFile(name, s);
  const [nanoseconds, microseconds, seconds] = [c.TF_NowNanos(), c.TF_NowMicros(), c.TF_NowSeconds()];
  log(
    "clocks",
    typeof nanoseconds,
    nanoseconds / 1000n <= microseconds,
    microseconds / 1000000n <= seconds,
    Math.abs(Number(seconds) - Date.now() / 1000) < 100,
  );
  log("version", c.TF_Version());
};
