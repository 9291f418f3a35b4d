// Preloaded into a runner, which it kills just before its Nth file is moved into place.
const fs = require('node:fs');

if (process.argv[1]?.endsWith('runner.js')) {
  const { renameSync } = fs;
  let left = Number(process.env.DIE_AT_WRITE);
  fs.renameSync = (from, to) => {
    if (!to.endsWith('changed') && --left === 0) process.kill(process.pid, 'SIGKILL');
    renameSync(from, to);
  };
}
