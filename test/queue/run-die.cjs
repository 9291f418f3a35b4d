// Preloaded into a queue's runner: kills it at the first point that DIE_AT matches and that no earlier runner died at.
// A point is a process that it is about to start, or one that has just ended, under the stages of its slices.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

if (process.argv[1]?.endsWith('runner.js')) {
  const { DIE_AT, DIED } = process.env;
  const stages = () =>
    JSON.parse(fs.readFileSync(path.join('runs', process.argv[3], 'run.json'), 'utf8'))
      .slices.map(({ stage }) => stage)
      .join(',');
  const reach = (what) => {
    const point = `${stages()}: ${what}\n`;
    if (!new RegExp(DIE_AT).test(point) || fs.readFileSync(DIED, 'utf8').includes(point)) return;
    fs.appendFileSync(DIED, point);
    process.kill(process.pid, 'SIGKILL');
  };
  const { spawn } = childProcess;
  childProcess.spawn = (program, args, ...rest) => {
    const verb = args.find((arg) => /^[a-z][a-z-]+$/.test(arg));
    const onBranch = args.some((arg) => arg.startsWith('refs/heads/')) ? ' branch' : '';
    const name = path.basename(program);
    const what = name === 'git' ? `git ${verb}${onBranch}` : /^(claude|codex)$/.test(name) ? name : 'command';
    reach(`before ${what}`);
    return spawn(program, args, ...rest).once('close', () => name === 'git' && reach(`after ${what}`));
  };
}
