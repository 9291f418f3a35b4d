// The detached process that executes one job: runner.js CHECKOUT RUN_ID
import { text } from 'node:stream/consumers';
import { executeJob } from './jobs/execute';

async function main([root, id]: string[]): Promise<void> {
  if (root && id && (await text(process.stdin)) === 'go') await executeJob(root, id, process.env);
}

void main(process.argv.slice(2));
