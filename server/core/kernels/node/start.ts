import { join } from 'node:path';
import { NODE_KERNEL_ROOT, nodeCommand } from '../../../base/platform/installation.ts';
import type { ProcessOwner } from '../../../base/platform/process-tree.ts';
import type { Kernel, KernelLaunch } from '../kernel.ts';
import { ProcessKernel } from '../process/process-kernel.ts';

// Interrupting a loop abandons its callback midway, which Node's own bookkeeping would take for corruption.
const FLAGS = ['--no-force-async-hooks-checks'];

export function startNodeKernel(
  processes: ProcessOwner,
  launch: KernelLaunch,
  packageFolder: string,
): Promise<Kernel> {
  const script = join(NODE_KERNEL_ROOT, 'main.mjs');
  const own = launch.interpreter === process.execPath ? nodeCommand(script).env : {};
  const command = {
    command: launch.interpreter,
    args: [...FLAGS, script, packageFolder],
    env: { ...launch.env, ...own },
  };
  return new ProcessKernel(processes, command, launch.cwd, { hasWatchdog: true }).start(launch);
}
