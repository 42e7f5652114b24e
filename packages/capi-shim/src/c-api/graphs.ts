import { plain } from "../convention/functions.ts";
import { unexpected } from "../convention/misuse.ts";

/** No function makes these objects, so null is all that clean-up code can pass. */
function nullDeleter(name: string, kind: string): (object: null) => void {
  return plain(name, (object) => {
    if (object !== null) throw unexpected(`a ${kind}`, object);
  });
}

export const TF_DeleteGraph = nullDeleter("TF_DeleteGraph", "TF_Graph");
export const TF_DeleteFunction = nullDeleter("TF_DeleteFunction", "TF_Function");
export const TF_DeleteSessionOptions = nullDeleter("TF_DeleteSessionOptions", "TF_SessionOptions");
