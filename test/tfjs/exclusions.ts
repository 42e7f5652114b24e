export const EXCLUSIONS: readonly { reason: string; tests: string[] }[] = [];
