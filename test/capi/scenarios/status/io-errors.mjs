// The code that each Linux errno stands for.
export default async (c, log, h) => {
  const byCode = {};
  for (let errno = 0; errno <= 134; errno++) {
    c.TF_SetStatusFromIOError(h.s, errno, "reading");
    const hasContext = c.TF_Message(h.s).startsWith("reading");
    const key = `${h.code()}, ${hasContext ? "with" : "without"} the context`;
    byCode[key] = [...(byCode[key] ?? []), errno];
  }
  for (const [key, errnos] of Object.entries(byCode)) log(key, errnos);
};
