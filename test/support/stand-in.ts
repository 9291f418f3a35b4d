import fs from 'node:fs';
import path from 'node:path';
import { cockpit } from './cli';
import { cleanEnv, scratch } from './sandbox';

/**
 * A user with a home of their own and stand-ins for `claude` and `codex`. Each script is a list of steps:
 *
 *   { read } { sh } { write, content } { report }   tool calls; $EXCHANGE is the exchange folder
 *   { readParts: true }                             reads each part of the change that the brief names
 *                                                   in a report, $ALL_PASS, $ALL_FIXED and $ALL_DONE answer every item of the brief
 *   { text }                                        a message; $BRIEF echoes the brief
 *   { stdout, times } { stderr, times } { exit }    raw output, and an early exit
 *   { waitFor: file } { hang: true }                holds the run open
 *   { silent: true }                                as the first step: not even a first event
 *   { byBrief: { words: [script, ...] } }           as the first step: for a brief with these words, one script per launch
 *   { session: id }                                 as the first step: the session that it claims to be
 */
export function standIn(scripts, extraEnv = {}) {
  const folder = scratch('stand-in');
  const env = cleanEnv({ ...extraEnv, PATH: folder });
  const configPath = path.join(env.HOME, '.config/harness-subagent/config.toml');
  const user = {
    env,
    configPath,
    /** One script per launch from now on; the last one repeats. */
    script(id, ...perLaunch) {
      const done = user.launches(id).map(() => []);
      fs.writeFileSync(path.join(folder, `${id}.json`), JSON.stringify([...done, ...perLaunch]));
    },
    /** Each with its args, brief, exchange, env, cwd and pid. */
    launches(id) {
      const log = path.join(folder, `${id}.launches`);
      return fs.existsSync(log)
        ? fs
            .readFileSync(log, 'utf8')
            .split('\n')
            .slice(0, -1)
            .map((line) => JSON.parse(line))
        : [];
    },
    config(toml) {
      fs.mkdirSync(path.dirname(configPath), { recursive: true });
      fs.writeFileSync(configPath, toml);
    },
    cockpit: (project, ...args) => cockpit(args, { cwd: project.root, env }),
  };
  const program = path.join(import.meta.dirname, 'stand-in-cli.mjs');
  for (const [id, steps] of Object.entries(scripts)) {
    fs.writeFileSync(path.join(folder, id), `#!/bin/sh\nexec node '${program}' ${id} '${folder}' "$@"\n`, {
      mode: 0o755,
    });
    user.script(id, steps);
  }
  return user;
}
