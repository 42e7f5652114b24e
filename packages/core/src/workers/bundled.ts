/**
 * The library as one script that defines `eagerflowWorker`. A worker that starts from text needs no URL, so it works
 * from any origin and after any bundler. The build (`scripts/worker-source.ts`) puts the text here.
 */
export const workerSource: string | undefined = undefined;
