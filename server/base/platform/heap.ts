/** A heap that has grown by less than this since it was last trimmed is left alone. */
const WORTH_TRIMMING = 1.5;

let isHeld = false;
let trimmedBytes = 0;

/**
 * Keeps V8's heap near what is in use. A flood, or many calls, would take the young generation to 128 MiB,
 * and let the old one fill with garbage to four times its live size.
 * Not done at start-up, because a changed flag makes V8 reject the compiled code of Node's own modules.
 */
export function holdHeap(): void {
  if (isHeld) return;
  isHeld = true;
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=50');
}

/** Gives back what start-up or a burst of work left behind. V8 collects only as it allocates, so never when idle. */
export function trimHeap(): void {
  if (process.memoryUsage().heapTotal < trimmedBytes * WORTH_TRIMMING) return;
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--expose-gc');
  const collect = process.getBuiltinModule('node:vm').runInNewContext('gc');
  setFlagsFromString('--no-expose-gc');
  collect({ type: 'major', execution: 'sync', flavor: 'last-resort' });
  trimmedBytes = process.memoryUsage().heapTotal;
}
