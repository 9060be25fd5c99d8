// A thread that hears interrupts even while the main thread loops, and the answers for which it blocks.
import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { readLines } from '../../../../base/platform/lines.ts';

/** How long the main thread has to take an interrupt by itself. */
const GRACE_MS = 80;

/** The id of the last interrupt that the main thread took, and of its last blocking request to be answered. */
const taken = workerData as Int32Array;

async function breakMainThread(): Promise<void> {
  const { Session } = await import('node:inspector');
  const session = new Session();
  session.connectToMainThread();
  // Unwinds the JavaScript stack and leaves the heap, and so the variables, as it is.
  await new Promise((resolve) => session.post('Runtime.terminateExecution', resolve));
  session.disconnect();
}

let latest = 0;

async function insist(line: string, id: number): Promise<void> {
  latest = id;
  await sleep(GRACE_MS);
  while (latest === id && Atomics.load(taken, 0) < id) {
    await breakMainThread();
    // In case it was the handler of the main thread's own copy that was unwound.
    parentPort?.postMessage(line);
    await sleep(GRACE_MS);
  }
}

const requests = new Socket({ fd: 5, readable: true, writable: false });
requests.on('error', () => {}).on('close', () => process.kill(process.pid, 'SIGKILL'));
readLines(requests, {
  line(line) {
    const { id, method } = JSON.parse(line);
    if (method === 'interrupt') return void insist(line, id);
    Atomics.store(taken, 1, -id);
    Atomics.notify(taken, 1);
  },
});
