export { loadSavedModel, SavedModel } from "./model.ts";
export { type OpenModel, openSavedModel, type SavedModelOptions } from "./opening.ts";
export type { Signature } from "./signature.ts";
export { type SaveOptions, type SignatureSource, saveSavedModel } from "./tracing.ts";
