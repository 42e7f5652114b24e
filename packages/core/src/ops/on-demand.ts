// The ops that a browser loads on first use. In the build, `index.ts` gets their signatures in place of this file.
// Nothing that loads at once may import the files below, except through `index.ts`.
export * from "./compare/fake-quantization.ts";
export * from "./conv/patches.ts";
export * from "./dynamic/suppression.ts";
export * from "./files/contents.ts";
export * from "./image/color.ts";
export * from "./image/warp.ts";
export * from "./indexing/diagonals.ts";
export * from "./linalg/decompositions.ts";
export * from "./linalg/solvers.ts";
export * from "./nn/local-response.ts";
export * from "./random/stateless.ts";
export * from "./reduce/histograms.ts";
export * from "./sparse/bincounts.ts";
export * from "./sparse/products.ts";
export * from "./sparse/ragged-tensors.ts";
export * from "./sparse/sparse-tensors.ts";
export * from "./special/functions.ts";
export * from "./spectral/fft.ts";
export * from "./strings/conversions.ts";
export * from "./strings/hashes.ts";
export * from "./strings/regex.ts";
export * from "./strings/text.ts";
export * from "./strings/tokens.ts";
export * from "./strings/unicode.ts";
