// Write a file, look at it, and delete it.
export default async (c, log, h) => {
  const { s } = h;
  const path = `${h.tmp}/notes.bin`,
    file = [null],
    stats = { length: 0, mtime_nsec: 0, is_directory: 0 };
  const stat = async (name) => {
    await c.TF_FileStat(name, stats, s);
    return h.failed() ? h.code() : [stats.length, stats.is_directory];
  };
  await c.TF_NewWritableFile(path, file, s);
  await c.TF_AppendWritableFile(file[0], "héllo, and more", 6, s);
  await c.TF_FlushWritableFile(file[0], s);
  log("flushed", h.code(), await stat(path));
  await c.TF_AppendWritableFile(file[0], Uint8Array.of(0, 255), 2, s);
  await c.TF_SyncWritableFile(file[0], s);
  await c.TF_CloseWritableFile(file[0], s);
  log("closed", h.code(), h.readFile(path), await stat(`file://${path}`));
  log("modified just now", Math.abs(stats.mtime_nsec / 1e9 - Number(c.TF_NowSeconds())) < 100);
  await c.TF_NewWritableFile(path, file, s);
  await c.TF_CloseWritableFile(file[0], s);
  log("opening again truncates", await stat(path));
  await c.TF_DeleteFile(path, s);
  log("deleted", h.code(), await stat(path));
  await c.TF_DeleteFile(path, s);
  log("deleted twice", h.code());
  await c.TF_NewWritableFile(`${h.tmp}/no/parent`, [null], s);
  log("no parent", h.code());
  await c.TF_NewWritableFile(h.tmp, [null], s);
  log("a directory", h.code());
};
