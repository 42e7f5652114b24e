// Tokens, and the callbacks that run when cancelling starts.
export default async (c, log, h) => {
  const manager = c.TFE_NewCancellationManager(),
    ran = [];
  const state = () => [c.TFE_CancellationManagerIsCancelling(manager), c.TFE_CancellationManagerIsCancelled(manager)];
  const register = (token, name) =>
    c.TFE_CancellationManagerRegisterCallback(
      manager,
      token,
      { callback: (context) => ran.push(context.name), context: { name } },
      name,
    );
  const tokens = h.fill(4).map(() => c.TFE_CancellationManagerGetToken(manager));
  log("fresh", state(), typeof tokens[0], new Set(tokens).size);
  log("register", register(tokens[0], "a"), register(tokens[1], "b"), register(tokens[2], "c"));
  log("deregister b", c.TFE_CancellationManagerDeregisterCallback(manager, tokens[1]));
  c.TFE_CancellationManagerStartCancel(manager);
  log("cancelled", state(), ran.splice(0).sort());
  log("register late", register(tokens[3], "d"), ran);
  log(
    "deregister late",
    c.TFE_CancellationManagerDeregisterCallback(manager, tokens[0]),
    c.TFE_CancellationManagerTryDeregisterCallback(manager, tokens[2]),
  );
  c.TFE_CancellationManagerStartCancel(manager);
  c.TFE_DeleteCancellationManager(manager);
  log("nothing runs twice", ran);
};
