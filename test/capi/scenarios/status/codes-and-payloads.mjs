// A status holds the last code and message set on it, and payloads while it is a failure.
export default async (c, log, h) => {
  const { s } = h;
  const status = c.TF_NewStatus();
  log("fresh", c.TF_GetCode(status), c.TF_Message(status));
  for (const name of [
    "CANCELLED",
    "INVALID_ARGUMENT",
    "NOT_FOUND",
    "FAILED_PRECONDITION",
    "DATA_LOSS",
    "UNAUTHENTICATED",
  ]) {
    c.TF_SetStatus(status, c[`TF_${name}`], `about ${name} é`);
    log(name, c.TF_GetCode(status), c.TF_Message(status));
  }
  c.TF_SetStatus(status, c.TF_OK, "ignored");
  log("OK drops its message", c.TF_GetCode(status), c.TF_Message(status));
  c.TF_MakeInternalErrorStatus(status, "broken");
  log("internal", c.TF_GetCode(status), c.TF_Message(status));
  c.TF_DeleteStatus(status);
  for (const kind of ["Status", "Tensor", "Buffer", "Graph", "SessionOptions", "Function", "DeviceList"])
    c[`TF_Delete${kind}`](null);
  for (const kind of ["Op", "TensorHandle", "Context", "ContextOptions"]) c[`TFE_Delete${kind}`](null);
  log("deleting null is allowed");

  const payloads = () => {
    const seen = [];
    c.TF_ForEachPayload(s, (key, value, into) => into.push(`${key}=${value}`), seen);
    return seen.sort();
  };
  c.TF_SetPayload(s, "a", "1");
  log("on OK", payloads());
  c.TF_SetStatus(s, c.TF_ABORTED, "stop");
  c.TF_SetPayload(s, "a", "1");
  c.TF_SetPayload(s, "b", "2");
  c.TF_SetPayload(s, "a", "3");
  log("on a failure", payloads(), c.TF_GetCode(s), c.TF_Message(s));
  c.TF_SetStatus(s, c.TF_ABORTED, "again");
  log("after TF_SetStatus", payloads());
};
