import { join } from 'node:path';
import { PYTHON_ROOT } from '../../base/platform/installation.ts';
import type { ProcessOwner } from '../../base/platform/process-tree.ts';
import type { KernelLaunch } from './kernel.ts';
import { ProcessKernel } from './process/process-kernel.ts';

/** So that a set of strings has the same order in the kernel that follows a crash. */
const FIXED_HASHES = { PYTHONHASHSEED: '1', REPLDECK_FIXED_HASHES: '1' };

/** The fault handler's report, without the kernel's frames and the native stack. */
function usersFrames(report: string): string {
  const lines = (report.split(/^(?:Current thread's C stack|Extension modules)/m)[0] ?? '').split('\n');
  return lines.flatMap((line) => (line.trim() && !line.includes(PYTHON_ROOT) ? `${line}\n` : [])).join('');
}

/** It belongs to no session until its `start` is called. */
export function spawnPythonKernel(
  processes: ProcessOwner,
  launch: Omit<KernelLaunch, 'listener'>,
): ProcessKernel {
  // The encoding is for child Pythons, which would otherwise write a legacy code page on Windows.
  // repldeck_kernel/windows.py tells it from a user's own by its spelling.
  const env = { PYTHONIOENCODING: 'utf_8', ...(!launch.env.PYTHONHASHSEED && FIXED_HASHES), ...launch.env };
  const command = { command: launch.interpreter, args: [join(PYTHON_ROOT, 'start_kernel.py')], env };
  return new ProcessKernel(processes, command, launch.cwd, { crashReport: usersFrames });
}
