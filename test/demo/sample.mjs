import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** A small git project whose uncommitted change to src/cart.js holds two bugs. `furnish` adds to its one commit. */
export function makeSample(root, furnish = () => {}) {
  const identity = ['-c', 'user.name=Sample', '-c', 'user.email=sample@example.com', '-c', 'commit.gpgsign=false'];
  const git = (...args) => execFileSync('git', [...identity, ...args], { cwd: root, stdio: 'pipe' });
  fs.cpSync(path.join(import.meta.dirname, 'sample'), root, { recursive: true });
  git('init', '-q', '-b', 'main');
  furnish();
  git('add', '-A');
  git('commit', '-q', '--no-verify', '-m', 'Add the cart');
  fs.cpSync(path.join(import.meta.dirname, 'change'), root, { recursive: true });
  return root;
}

export const SAMPLE_REPORT = `VERDICT: NO-GO

FINDINGS
1. [high] The percentage is never divided by 100
   Location: src/cart.js:12
   Quote: \`const discount = subtotal(items) * coupon.percent;\`
   Failure case: A 10% coupon on a 2000-cent cart takes off 20000 cents, and the total is negative.
2. [medium] An order without a coupon throws
   Location: src/cart.js:11
   Quote: \`export function total(items, coupon) {\`
   Failure case: total(items) reads percent of undefined, so every existing caller fails.

UNVERIFIED
I did not run the tests.
`;

/** What a scripted reviewer does: it reads the diff and the file through the CLI's own tools, then reports. */
export const reviewSteps = (report = SAMPLE_REPORT, beforeReport = async () => {}) => [
  ({ exchange }) => ({ text: 'I will start with the diff.', read: `${exchange}/changes.diff` }),
  { sh: 'git log --oneline -3' },
  ({ exchange }) => ({ read: `${exchange}/files/src/cart.js` }),
  async ({ exchange }) => {
    await beforeReport();
    return { write: `${exchange}/report.md`, content: report };
  },
  { text: 'The report is written.' },
];
