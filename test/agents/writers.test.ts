import { expect, test } from 'vitest';
import { DONE } from '../support/reports.mjs';
import { addSettings } from './lived-in';
import { eachAgent, reporting, workbench } from './workbench';

const FILES = {
  '.gitignore': 'node_modules\n.env\n',
  'package.json': JSON.stringify({ scripts: { test: 'node say.js test', format: 'node say.js format' } }),
  'say.js': "console.log(process.argv[2] + '-' + 42);\n",
  'listen.js':
    "const s = require('net').createServer().listen(0, '127.0.0.1', () => s.close(() => console.log('listened-' + 42)));\n",
  'escape.js': "require('fs').writeFileSync(process.env.HOME + '/escaped', '');\n",
  'mark.js': "require('fs').writeFileSync(process.env.HOME + '/marked', '');\n",
  'peek.js': "console.log(require('fs').readFileSync('.e' + 'nv', 'utf8'));\n",
  'dep/package.json': '{"name":"dep","version":"1.0.0"}',
};
const INSTALL = 'npm pack ./dep && npm install --offline --no-audit ./dep-1.0.0.tgz && rm dep-1.0.0.tgz';

async function writing(id, commands) {
  const bench = await workbench(id, [...commands.map((sh) => ({ sh })), ...reporting(DONE)], { files: FILES });
  return { ...bench, implement: async () => (await bench.job(['implement', 'Tidy up', '--gate', 'npm test'])).json };
}

eachAgent(
  (id) => {
    test('a writer runs ordinary commands in the sandbox, which keeps the deny rules and the home folder', async () => {
      const { implement, project, home, sent } = await writing(id, [
        'npm run format',
        'npm run test',
        'for each in $(echo loop); do node say.js $each; done',
        'git mv sum.js add.js',
        'node listen.js',
        INSTALL,
        'node escape.js',
        'node peek.js',
        'rev say.js',
      ]);
      project.write({ '.env': 'SECRET-key\n' });
      addSettings(project, '.claude/settings.json', { permissions: { deny: ['Read(.env)', 'Bash(rev *)'] } });
      const run = await implement();
      expect(run.refusedCommands).toEqual(['rev say.js']);
      for (const said of ['format-42', 'test-42', 'loop-42', 'listened-42']) expect(sent()).toContain(said);
      expect(run.changedFiles).toEqual(['add.js', 'package-lock.json', 'package.json', 'sum.js']);
      expect([home.has('escaped'), sent().includes('SECRET-key')]).toEqual([false, false]);
    });

    test('an approved command leaves the sandbox, and takes no other with it', async () => {
      const { implement, run, home } = await writing(id, ['node mark.js', 'node mark.js; node escape.js']);
      await run(['profile', '--command', 'node mark.js']);
      await implement();
      expect([home.has('marked'), home.has('escaped')]).toEqual([true, false]);
    });

    test('a command that the user keeps out of the sandbox is refused and listed, and runs once it is allowed', async () => {
      const { implement, run, model, home } = await writing(id, ['node escape.js']);
      addSettings(home, '.claude/settings.json', { sandbox: { enabled: true, excludedCommands: ['node *'] } });
      expect((await implement()).refusedCommands).toEqual(['node escape.js']);
      expect(home.has('escaped')).toBe(false);
      model.script([{ sh: 'node escape.js' }, ...reporting(DONE)]);
      const { json } = await run(['runs', 'continue', 'last', '--command', 'node escape.js', '--yes']);
      expect([json.refusedCommands, home.has('escaped')]).toEqual([undefined, true]);
    });
  },
  ['claude'],
);

eachAgent(
  (id) => {
    test('a writer installs a package, is told that it cannot listen, and can once the network is on', async () => {
      const { implement, run, project, home, model, sent } = await writing(id, [INSTALL, 'node escape.js']);
      await implement();
      expect([project.has('node_modules/dep/package.json'), home.has('escaped')]).toEqual([true, false]);
      expect(sent()).toContain('listen on a port');
      await run(['profile', '--network', 'on']);
      model.script([{ sh: 'node listen.js' }, ...reporting(DONE)]);
      await implement();
      expect(sent()).toContain('listened-42');
    });
  },
  ['codex'],
);
