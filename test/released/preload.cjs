// AT_TERMINAL has the command ask its questions. DIE_AT=commit:2 kills it as it is about to start its second `git commit`.
const processes = require('node:child_process');

if (process.env.AT_TERMINAL) process.stdin.isTTY = process.stderr.isTTY = true;

if (process.env.DIE_AT) {
  const [, word, count] = /(.*):(\d+)$/.exec(process.env.DIE_AT);
  const { spawn } = processes;
  let left = Number(count);
  processes.spawn = (program, args, options) => {
    if (args.includes(word) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return spawn(program, args, options);
  };
}
