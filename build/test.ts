// `npm test`; arguments go to Vitest, and leave pytest out.
import { execFile } from 'node:child_process';
import { DEV_PYTHON } from './tools/python.ts';
import { npmBin, ROOT, run, script } from './tools/run.ts';
import { setUpTests } from './tools/test-setup.ts';

const filters = process.argv.slice(2);

/** Resolves with what it printed. */
function pytest(): Promise<string> {
  return new Promise((resolve) =>
    execFile(
      DEV_PYTHON,
      ['-m', 'pytest', '-q'],
      { cwd: ROOT, maxBuffer: 1 << 28 },
      (error, stdout, stderr) => {
        if (error) process.exitCode = 1;
        resolve(stdout + stderr + (error ? 'pytest failed' : ''));
      },
    ),
  );
}

await script(async () => {
  await setUpTests();
  // Beside Vitest, since alone it would leave a core idle.
  const python = filters.length === 0 ? pytest() : undefined;
  await script(() => run(npmBin('vitest'), ['run', ...filters]));
  if (python) console.log(await python);
});
