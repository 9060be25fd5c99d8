// Mixed traffic from several clients, while their kernels, bridges and hub are killed. The seed fixes what
// each client asks and the order of the kills; the OS decides how they interleave.

import { Random } from '../support/seeded.ts';
import { World } from '../support/world.ts';
import { executions, footprint, orphans, processesOf, storage, surprises } from './audit.ts';
import { Client, Ledger, languageOf } from './traffic.ts';

export interface Plan {
  seed: number;
  clients: number;
  sessions: number;
  calls: number;
  kills: { kernel: number; bridge: number; hub: number };
  /** Told of each tenth of the calls. */
  onProgress?(ledger: Ledger): void;
}

/** The hub is spared after this share of the calls, so that a leak has time to show. */
const HUB_KILLS_UNTIL = 0.4;
const FIRST_SAMPLE_AT = 0.6;
const ALLOWED_GROWTH = { mib: 30, files: 10 };

function scheduleOf({ kills, calls }: Plan, random: Random) {
  return Object.entries(kills)
    .flatMap(([victim, count]) =>
      Array.from({ length: count }, () => ({
        victim,
        at: random.below(calls * (victim === 'hub' ? HUB_KILLS_UNTIL : 1)),
      })),
    )
    .sort((a, b) => a.at - b.at);
}

export async function soak(plan: Plan) {
  const world = new World();
  try {
    const [ledger, random] = [new Ledger(world), new Random(plan.seed)];
    const sessions = Array.from({ length: plan.sessions }, (_each, index) => `s${index}`);
    const clients = Array.from(
      { length: plan.clients },
      (_each, index) =>
        new Client({
          world,
          ledger,
          sessions,
          name: `client${index}`,
          random: new Random(random.below(1e9)),
        }),
    );
    await Promise.all(clients.map((client) => client.connect()));
    const killed = { kernel: 0, bridge: 0, hub: 0 };
    const killOne = async (command: RegExp) => {
      let found = [];
      while (found.length === 0) found = (await processesOf(world)).filter((line) => command.test(line));
      process.kill(Number.parseInt(random.pick(found), 10), 'SIGKILL');
    };
    const kills = {
      bridge: () => random.pick(clients).kill(),
      hub: () => killOne(/--background-hub/),
      kernel: () => killOne(/start_kernel\.py|node-kernel/),
    };
    const schedule = scheduleOf(plan, random);
    let [killing, pendingKills, tenths] = [Promise.resolve(), 0, 0];

    const trafficUntil = async (share: number) => {
      const keepCalling = async (client: Client) => {
        while (ledger.calls < plan.calls * share || pendingKills > 0) {
          while (schedule[0]?.at <= Math.min(ledger.calls, plan.calls * share)) {
            const { victim } = schedule.shift();
            // A kernel may have ended by itself in the meantime, which is not counted.
            pendingKills++;
            killing = killing
              .then(kills[victim])
              .then(() => killed[victim]++)
              .catch(() => {})
              .then(() => void pendingKills--);
          }
          await client.step();
          if (ledger.calls * 10 >= plan.calls * (tenths + 1)) {
            tenths++;
            plan.onProgress?.(ledger);
          }
        }
      };
      await Promise.all(clients.map(keepCalling));
    };
    /** With every client connected and every session awake, so that two samples compare. */
    const sample = async () => {
      for (const client of clients) await client.call('list_sessions', {});
      for (const session of [
        ...sessions,
        'sql0',
        'sql1',
        ...clients.map(({ parts }) => `${parts.name}-export`),
      ])
        for (let tries = 0; tries < 2; tries++)
          await clients[0].call('run_code', { session, code: '0', language: languageOf(session) });
      return footprint(world.hubPid());
    };

    await trafficUntil(HUB_KILLS_UNTIL);
    await trafficUntil(FIRST_SAMPLE_AT);
    const before = await sample();
    await trafficUntil(1);
    const after = await sample();
    await Promise.all(clients.map(({ agent }) => agent.client.close()));
    await world.cli(['stop']);

    const faults = [
      ...ledger.unanswered.map((call) => `Unanswered: ${call}`),
      ...ledger.wrong,
      ...executions(ledger),
      ...storage(world, ledger),
      ...surprises(world),
      ...(await orphans(world)),
      ...Object.entries(ALLOWED_GROWTH)
        .filter(([measure, allowed]) => after[measure] - before[measure] > allowed)
        .map(([measure]) => `The hub's ${measure} grew from ${before[measure]} to ${after[measure]}.`),
    ];
    return { faults, ledger, killed, before, after };
  } finally {
    await world.dispose();
  }
}
