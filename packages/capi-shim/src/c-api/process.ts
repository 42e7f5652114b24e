import { guarded, printListeners } from "@eagerflow/core/extend";
import { readFunction } from "../convention/arguments.ts";
import { plain } from "../convention/functions.ts";

/** The version of TensorFlow whose behaviour this library has. */
export const TF_Version = (): string => "2.19.1";

/** From now on, what the op `PrintV2` prints goes to the listeners and not to the console. */
export const TF_RegisterLogListener = plain("TF_RegisterLogListener", (listener: (message: string) => void): void => {
  readFunction(listener);
  printListeners.push((message) => guarded(() => listener(message)));
});
