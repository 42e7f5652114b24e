// tensorflow/c/experimental/saved_model/public
export * from "./functions.ts";
export * from "./saved-model-api.ts";
export * from "./signatures.ts";
