import fs from 'node:fs';
import path from 'node:path';
import { scriptedAgents } from '../support/agents.mjs';
import { which } from '../support/set-up.mjs';
import { demoStep } from './script.mjs';

const ROUTED = ['code-review', 'coherence', 'implement', 'plan', 'research', 'spec', 'unstuck', 'writer'];

/** What a desktop needs to show a window. No key or login is among them. */
const INHERITED =
  /^(DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|DBUS_\w+|LANG|SHELL|SystemRoot|ComSpec|PATHEXT)$/i;

/** The whole environment of a user who lives in `folder`, and whose one CLI is the real Codex on a scripted model. */
export async function scriptedUser(folder, project, pauseMs) {
  const [home, temp] = ['home', 'tmp'].map((name) => path.join(folder, name));
  const agents = await scriptedAgents({ codex: [demoStep(project, pauseMs)] }, home);
  const bin = agents.env.PATH;
  const windows = process.platform === 'win32';
  const write = (file, text) => {
    fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
    fs.writeFileSync(path.join(home, file), text);
  };
  write('.gitconfig', '[user]\nname = Demo\nemail = demo@example.com\n');
  write(
    '.config/harness-subagent/config.toml',
    `[defaults]
${ROUTED.map((role) => `${role} = "codex"`).join('\n')}

[models]
codex = "scripted-model"

[cockpit.paths]
codex = ${JSON.stringify(path.join(bin, windows ? 'codex.cmd' : 'codex'))}
`,
  );
  fs.mkdirSync(temp);

  // Node's own folder is where npm keeps the user's agent CLIs, so only these programs are taken from it.
  const tools = ['node', 'npm', 'git'].flatMap((name) => which(name) ?? []);
  if (!windows) for (const tool of tools) fs.symlinkSync(tool, path.join(bin, path.basename(tool)));
  const system32 = path.join(process.env.SystemRoot ?? '', 'System32');
  const system = windows
    ? [...tools.map(path.dirname), system32, path.join(system32, 'WindowsPowerShell/v1.0')]
    : ['/usr/bin', '/bin'];
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    ...agents.env,
    PATH: [bin, ...system].join(path.delimiter),
    TMPDIR: temp,
    TEMP: temp,
    HARNESS_COCKPIT_SEARCH_PATH: '',
  };
  return { env, close: agents.close };
}
