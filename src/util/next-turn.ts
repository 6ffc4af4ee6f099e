let pending: Promise<void> | undefined;

/**
 * Resolves for all who wait, together, once the event loop has read its sockets. Requests then pass each stage
 * side by side, with that stage's code still in the processor's cache, which is quicker under load.
 */
export function nextTurn(): Promise<void> {
  return (pending ??= new Promise((resolve) =>
    setImmediate(() => {
      pending = undefined;
      resolve();
    }),
  ));
}
