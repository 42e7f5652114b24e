// Runs bundled tests under Jasmine.
import { createRequire } from "node:module";
import type * as Library from "eagerflow";

export interface Outcome {
  readonly name: string;
  /** The first failure, if any. */
  readonly failure: string | undefined;
  readonly wasRun: boolean;
}

interface SpecResult {
  fullName: string;
  status: string;
  failedExpectations: { message: string }[];
}

/** The part of `jasmine-core` that is used here; it ships no types. */
interface Jasmine {
  installGlobals(): void;
  beforeEach(hook: () => void): void;
  afterEach(hook: () => void): void;
  jasmine: {
    addMatchers(matchers: object): void;
    addAsyncMatchers(matchers: object): void;
    getEnv(): {
      configure(options: object): void;
      addReporter(reporter: { specDone(result: SpecResult): void; suiteDone(result: SpecResult): void }): void;
      execute(): Promise<SpecResult>;
    };
  };
}

const runner: Jasmine = createRequire(import.meta.url)("jasmine-core");

/** The wording of errors is the library's own, so these matchers accept any `StatusError` that blames the caller. */
function addErrorMatchers(tf: typeof Library): void {
  const verdict = (error: unknown) => ({
    pass: error instanceof tf.StatusError && error.code !== "INTERNAL",
    message: `A StatusError was expected or ruled out, and the call gave ${error ?? "no error"}`,
  });
  const thrownBy = (call: () => unknown) => {
    try {
      call();
      return undefined;
    } catch (error) {
      return error;
    }
  };
  runner.jasmine.addMatchers({
    toThrowError: () => ({
      compare: (call: () => unknown) => verdict(thrownBy(call)),
      negativeCompare: (call: () => unknown) => {
        const error = thrownBy(call);
        return { pass: error === undefined, message: `The call threw ${error}` };
      },
    }),
  });
  runner.jasmine.addAsyncMatchers({
    toBeRejectedWithError: () => ({
      compare: (promise: Promise<unknown>) => promise.then(() => verdict(undefined), verdict),
    }),
  });
}

const NUMBER = / #\d+#/g;

/** Jasmine refuses two tests of one name, and the suites have some. */
function numberNames(): void {
  const globals = globalThis as unknown as Record<string, (name: string, ...rest: unknown[]) => void>;
  let count = 0;
  for (const kind of ["describe", "it"]) {
    const declare = globals[kind];
    globals[kind] = (name, ...rest) => declare(`${name} #${count++}#`, ...rest);
  }
}

/** Runs the tests that the module at `url` declares, each from an empty memory. */
export async function runTests(tf: typeof Library, url: string): Promise<Outcome[]> {
  runner.installGlobals();
  numberNames();
  const environment = runner.jasmine.getEnv();
  environment.configure({ random: false });
  runner.beforeEach(() => {
    addErrorMatchers(tf);
    tf.engine().startScope();
  });
  runner.afterEach(() => {
    tf.engine().endScope();
    tf.disposeVariables();
  });
  const outcomes: Outcome[] = [];
  const note = ({ fullName: name = "(outside any suite)", status, failedExpectations }: SpecResult) =>
    outcomes.push({
      name: name.replace(NUMBER, ""),
      failure: failedExpectations[0]?.message,
      wasRun: status !== "pending",
    });
  const noteFailure = (result: SpecResult) => result.failedExpectations.length > 0 && note(result);
  environment.addReporter({ specDone: note, suiteDone: noteFailure });
  await import(url);
  noteFailure(await environment.execute());
  return outcomes;
}
