// Runs before every test file: nothing under test may see this machine's home, logins, keys or git settings.
import { mkdirSync, rmSync } from 'node:fs';
import { afterAll } from 'vitest';
import { cleanEnv, scratchRoot } from './sandbox';

const KEPT =
  /^(VITEST|TEST$|NODE_ENV$|CI$|CHROMIUM$|CODE_SERVER|COCKPIT_TEST_|(?:QUEUE|FINDINGS)_RUNS$|SystemRoot$|ComSpec$|PATHEXT$)/i;
const clean = cleanEnv();
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];
Object.assign(process.env, clean);
mkdirSync(clean.HOME, { recursive: true });

afterAll(() => rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 5 }));
