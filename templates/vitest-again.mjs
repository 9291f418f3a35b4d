// Keeps a project's own vitest running, since starting it takes longer than most test files do.
// Each line of input names the files that have changed, and the tests to run.
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const entry = createRequire(resolve('package.json')).resolve('vitest/node');
const { createVitest, parseCLI } = await import(pathToFileURL(entry).href);
const { options } = parseCLI(['vitest', ...process.argv.slice(1)]);
// A thread starts sooner than a process. Where the tests cannot run in one, the project's own command is used.
const vitest = await createVitest('test', { pool: 'threads', ...options, watch: false, run: true, coverage: { enabled: false } });
await (vitest.standalone ?? vitest.init).call(vitest);

for await (const line of createInterface({ input: process.stdin })) {
  const { changed, tests, mark } = JSON.parse(line);
  for (const file of changed) vitest.invalidateFile(file.replaceAll('\\', '/'));
  const specifications = await vitest.globTestSpecifications(tests);
  const { testModules, unhandledErrors } = await vitest.runTestSpecifications(specifications);
  const ran = testModules.filter(({ moduleId }) => specifications.some((each) => each.moduleId === moduleId));
  console.log(`${mark} ${unhandledErrors.length === 0 && ran.every((each) => each.ok()) ? 'passed' : 'failed'}`);
}
process.exit();
