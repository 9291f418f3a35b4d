import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { makeSample, SAMPLE_REPORT } from '../demo/sample.mjs';
import { windows } from '../support/platform';
import { checkout, cleanEnv, folder, repository, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';

const installed = {};
let vsix = { bytes: 0, names: [''] };

// Packing builds, so it happens in a copy: other tests are running from dist/. The copy is gone before any test starts.
beforeAll(async () => {
  const copy = scratch('copy');
  const generated = /^(\.git|dist|node_modules|\.cache|\.artifacts|.*\.(vsix|tgz))$/;
  fs.cpSync(checkout, copy, {
    recursive: true,
    filter: (file) => file === checkout || !generated.test(path.basename(file)),
  });
  fs.symlinkSync(path.join(checkout, 'node_modules'), path.join(copy, 'node_modules'), 'junction');
  const env = cleanEnv({ PATH: path.dirname(process.execPath), npm_config_update_notifier: 'false' });
  const npm = (cwd, ...args) => execa('npm', args, { cwd, env, extendEnv: false });

  const tarball = path.join(copy, (await npm(copy, 'pack', '--silent')).stdout.split('\n').at(-1));
  const user = folder({ 'package.json': '{}' });
  await npm(user.root, 'install', '--offline', '--no-audit', '--no-fund', tarball);
  installed.tarball = {
    root: user.at('node_modules/harness-cockpit'),
    command: [user.at('node_modules/.bin/cockpit')],
  };

  await npm(copy, 'run', 'package');
  const file = path.join(copy, 'harness-cockpit.vsix');
  const entries = await unzip(file);
  vsix = { bytes: fs.statSync(file).size, names: Object.keys(entries) };
  const root = folder(entries).at('extension');
  installed.vsix = { root, command: [process.execPath, path.join(root, 'dist/cli.js')] };

  // npm builds in a clone inside its cache. With no registry here, the clone finds the build tools above that cache.
  const manifest = { ...JSON.parse(fs.readFileSync(path.join(copy, 'package.json'), 'utf8')), devDependencies: {} };
  fs.rmSync(path.join(copy, 'package-lock.json'));
  const source = repository({ 'package.json': JSON.stringify(manifest) }, copy);
  const [packed, prefix] = [scratch('packed'), scratch('global')];
  const offline = ['--offline', '--no-audit', '--no-fund', '--cache', path.join(copy, 'test/.cache')];
  await npm(packed, 'pack', ...offline, `git+${pathToFileURL(source.root)}`);
  await npm(packed, 'install', '--global', '--prefix', prefix, ...offline, `./${fs.readdirSync(packed)[0]}`);
  installed['git address'] = { command: [path.join(prefix, 'bin/cockpit')] };
  fs.rmSync(copy, { recursive: true });
}, 240_000);

test.skipIf(windows).each(['tarball', 'vsix', 'git address'])('a review runs from the %s alone', async (kind) => {
  const user = standIn({ codex: [{ read: '$EXCHANGE/changes.diff' }, { report: SAMPLE_REPORT }] });
  user.config('[defaults]\nreview = "codex"\n');
  const [program, ...args] = installed[kind].command;
  const options = { cwd: makeSample(scratch()), env: user.env, extendEnv: false, reject: false };
  const { exitCode, stdout } = await execa(program, [...args, 'review', '--json'], options);
  expect(JSON.parse(stdout)).toMatchObject({
    recommendation: 'fix',
    findings: [{ location: 'matches' }, { location: 'matches' }],
  });
  expect(exitCode).toBe(1);
});

test.each(['tarball', 'vsix'])('the %s holds every template, and no source, test or dependency', (kind) => {
  const { root } = installed[kind];
  const templates = (base) => fs.readdirSync(path.join(base, 'templates'), { recursive: true }).sort();
  expect(templates(root)).toEqual(templates(checkout));
  expect(fs.readdirSync(root).filter((name) => ['test', 'src', 'node_modules'].includes(name))).toEqual([]);
});

test('the .vsix is under 5 MB and holds its entry point', () => {
  expect(vsix.bytes).toBeLessThan(5_000_000);
  expect(vsix.names).toContain('extension/dist/extension.js');
});

/** Each entry's bytes by its name, read with the zip library that vsce brings. */
async function unzip(file) {
  const yauzl = createRequire(createRequire(import.meta.url).resolve('@vscode/vsce'))('yauzl');
  const zip = await promisify(yauzl.fromBuffer)(fs.readFileSync(file));
  const entries = [];
  await new Promise((resolve, reject) =>
    zip
      .on('entry', (entry) => entries.push(entry))
      .on('end', resolve)
      .on('error', reject),
  );
  const open = promisify(zip.openReadStream.bind(zip));
  return Object.fromEntries(
    await Promise.all(entries.map(async (entry) => [entry.fileName, await buffer(await open(entry))])),
  );
}
