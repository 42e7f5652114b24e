/** While there are any, what `PrintV2` prints goes to these and not to the console. */
export const printListeners: ((message: string) => void)[] = [];
