// Deleting a manager runs the callbacks that it still has, and a callback sees the cancelling under way.
export default async (c, log) => {
  const manager = c.TFE_NewCancellationManager();
  const ran = [];
  const register = (target, callback) => {
    const token = c.TFE_CancellationManagerGetToken(target);
    c.TFE_CancellationManagerRegisterCallback(target, token, { callback, context: {} }, "name");
    return token;
  };
  register(manager, () => ran.push("kept"));
  log(
    "try",
    c.TFE_CancellationManagerTryDeregisterCallback(
      manager,
      register(manager, () => ran.push("dropped")),
    ),
  );
  c.TFE_DeleteCancellationManager(manager);
  log("deleted", ran);
  const other = c.TFE_NewCancellationManager();
  const token = register(other, () => {
    log("inside", c.TFE_CancellationManagerIsCancelling(other), c.TFE_CancellationManagerIsCancelled(other));
    log("try inside", c.TFE_CancellationManagerTryDeregisterCallback(other, token));
  });
  c.TFE_CancellationManagerStartCancel(other);
};
