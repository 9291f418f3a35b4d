// One small workspace, for each of pnpm, Yarn and bun. Its app reaches its library by the package's name.
import { json, nodeTest } from './text.mjs';

const library = (more = {}) =>
  json({
    name: '@shop/words',
    version: '1.0.0',
    type: 'module',
    exports: './index.js',
    dependencies: { ms: '2.1.3', ...more },
  });

const WAIT = 'export const wait = (millis) => ms(millis, { long: true });\n';
const SHOUT = 'export const shout = (text) => text.toUpperCase();\n';

/** Only the app has tests, so they see a change to the library only if the link leads to the changed one. */
const appTest = (name, call, expected) => ({
  [`packages/app/${name}.test.js`]: nodeTest(name, '@shop/words', call, expected),
});

const filesWith = (root, appScripts) => ({
  'package.json': json({ name: 'shop', private: true, ...root }),
  'packages/words/package.json': library(),
  'packages/words/index.js': `import ms from 'ms';\n\n${WAIT}`,
  'packages/app/package.json': json({
    name: '@shop/app',
    private: true,
    type: 'module',
    scripts: appScripts,
    dependencies: { '@shop/words': 'workspace:*' },
  }),
  ...appTest('wait', 'wait(120_000)', "'2 minutes'"),
});

const shout = {
  title: 'Shout',
  must: 'A text can be put in capitals.',
  files: {
    'packages/words/index.js': `import ms from 'ms';\n\n${WAIT}${SHOUT}`,
    ...appTest('shout', "shout('sale')", "'SALE'"),
  },
};

const counts = (lockfile, earlier = '') => ({
  title: 'Counts',
  must: 'A number of things is worded in the singular or not, as it should be.',
  package: 'pluralize',
  files: {
    'packages/words/package.json': library({ pluralize: '8.0.0' }),
    'packages/words/index.js': `import ms from 'ms';
import pluralize from 'pluralize';

${WAIT}${earlier}export const count = (amount, noun) => pluralize(noun, amount, true);
`,
    ...appTest('count', "count(2, 'box')", "'2 boxes'"),
  },
  makes: [lockfile],
});

const untested = { 'packages/words/tip.js': 'export const tip = (cents) => Math.round(cents * 0.15);\n' };

export const pnpm = {
  name: 'pnpm',
  tools: ['node', 'pnpm'],
  files: {
    ...filesWith({ packageManager: 'pnpm@12.31.0', scripts: { test: 'pnpm -r test' } }, { test: 'node --test' }),
    'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
    '.gitignore': 'node_modules\n',
  },
  install: 'pnpm install',
  gates: ['pnpm test'],
  slices: [shout, { ...counts('pnpm-lock.yaml', SHOUT), needs: 'Shout' }],
  untested,
};

export const yarn = {
  name: 'yarn',
  tools: ['node', 'yarn'],
  files: {
    ...filesWith({ packageManager: 'yarn@4.19.0', workspaces: ['packages/*'], scripts: { test: 'node --test' } }),
    '.gitignore': '.yarn/*\n.pnp.*\n',
  },
  install: 'yarn install',
  gates: ['yarn test'],
  slices: [shout, { ...counts('yarn.lock', SHOUT), needs: 'Shout' }],
  untested,
};

export const bun = {
  name: 'bun',
  tools: ['bun'],
  env: { DO_NOT_TRACK: '1' },
  files: {
    ...filesWith({ workspaces: ['packages/*'], scripts: { test: 'bun test' } }),
    '.gitignore': 'node_modules\n',
  },
  install: 'bun install',
  gates: ['bun run test'],
  slices: [counts('bun.lock')],
  untested,
};
