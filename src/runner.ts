// The detached process that executes one job: runner.js WORKING_TREE RUN_ID
import { text } from 'node:stream/consumers';
import { executeJob } from './jobs/stages/execute';

async function main([root, id]: string[]): Promise<void> {
  // Every job needs execa, and loading it now overlaps with the front end's last steps.
  const [word] = await Promise.all([text(process.stdin), import('execa')]);
  if (root && id && word === 'go') await executeJob(root, id, process.env);
}

void main(process.argv.slice(2));
