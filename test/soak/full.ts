// `npm run soak -- --seed 2 --calls 20000`
import { parseArgs } from 'node:util';
import { soak } from './soak.ts';

const { values } = parseArgs({
  options: { seed: { type: 'string', default: '1' }, calls: { type: 'string', default: '100000' } },
});
const [seed, calls] = [Number(values.seed), Number(values.calls)];
const onePer = (many: number) => Math.ceil(calls / many);
const started = Date.now();
const seconds = () => Math.round((Date.now() - started) / 1000);
const { faults, ledger, killed, before, after } = await soak({
  seed,
  calls,
  clients: 8,
  sessions: 100,
  kills: { kernel: onePer(500), bridge: onePer(2000), hub: onePer(10_000) },
  onProgress: ({ calls, unanswered, wrong }) =>
    console.log(`${seconds()} s: ${calls} calls, ${unanswered.length} unanswered, ${wrong.length} wrong.`),
});

console.log(`Seed ${seed}: ${ledger.calls} calls in ${seconds()} s.`);
console.log(`Killed ${killed.kernel} kernels, ${killed.bridge} bridges and ${killed.hub} hubs.`);
console.log(`Checked ${ledger.runs.size} runs and ${ledger.memories.size} memories.`);
console.log(`Checked answers: ${JSON.stringify(ledger.checked)}.`);
console.log(
  `Hub: ${before.mib.toFixed(0)} to ${after.mib.toFixed(0)} MiB, ${before.files} to ${after.files} open files.`,
);
console.log('Calls answered with an error:');
for (const [kind, count] of ledger.refusals) console.log(`${String(count).padStart(6)}  ${kind}`);
console.log(faults.length ? `${faults.length} faults:\n${faults.slice(0, 30).join('\n')}` : 'No faults.');
process.exitCode = faults.length ? 1 : 0;
