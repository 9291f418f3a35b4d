import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

// Each library is a bundle of its own, shared by the three programs and parsed only when one of them imports it.
const LIBRARIES = [
  'diff',
  'execa',
  'gray-matter',
  'ignore',
  'jsonc-parser',
  'markdown-it',
  'picomatch',
  'puppeteer-core',
  'smol-toml',
];

// Puppeteer's parts for Firefox and for downloading a browser are loaded with it, and never called.
const withoutUnused = {
  name: 'without-unused',
  setup(builder) {
    const filter = /^(chromium-bidi|proxy-agent|extract-zip|tar-fs|yargs)(\/|$)/;
    builder.onResolve({ filter }, ({ path }) => ({ path, namespace: 'unused' }));
    builder.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
  },
};

// gray-matter's YAML engine loads a JavaScript parser from wherever it finds one, for a tag that we never read.
const withoutEsprima = {
  name: 'without-esprima',
  setup(builder) {
    builder.onLoad({ filter: /js-yaml.type.js.function\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace("_require('esprima')", 'undefined'),
    }));
  },
};

// It finds its runtime beside itself, so it is copied and not bundled.
const PARSER = '@vscode/tree-sitter-wasm';
const GRAMMARS = ['c-sharp', 'cpp', 'go', 'java', 'javascript', 'php', 'python', 'ruby', 'rust', 'tsx', 'typescript'];

const common = {
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  minify: true,
  sourcemap: true,
  sourcesContent: false,
  logLevel: 'warning',
  // The UMD build of jsonc-parser hides its requires from bundlers.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

const separateLibraries = {
  name: 'separate-libraries',
  setup(builder) {
    const filter = new RegExp(`^(${LIBRARIES.join('|')})$`);
    builder.onResolve({ filter }, ({ path }) => ({ path: `./lib/${path}.js`, external: true }));
    builder.onResolve({ filter: new RegExp(`^${PARSER}$`) }, () => ({ path: './lib/tree-sitter.js', external: true }));
    builder.onResolve({ filter: /^\.\/sdk$/ }, () => ({ path: './lib/mcp-sdk.js', external: true }));
  },
};

// Every `import * as vscode` would otherwise make its own copy of the editor's several hundred exports.
const oneEditorApi = {
  name: 'one-editor-api',
  setup(builder) {
    builder.onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'api' ? { path, external: true } : { path, namespace: 'api' },
    );
    builder.onLoad({ filter: /./, namespace: 'api' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

// Node parses a whole bundle before it runs a line. So cli.js picks one: a small one for the commands that hooks and
// agents run all day, and one that has everything.
const CLI = `#!/usr/bin/env node
const name = process.argv[2];
const quick = ['check', 'status', 'rules'].includes(name);
require(quick ? './cli-quick.js' : './cli-full.js');
`;

// The command and the MCP server know nothing of each other, and share a bundle since they share the core.
const FRONT_ENDS = `if (/^mcp( --caller[ =]\\w\\S*)?$/.test(process.argv.slice(2).join(' '))) require('./src/mcp/main');
else require('./src/cli/main');`;

const onlyHandlers = (...handlers) => ({
  name: 'only-handlers',
  setup(builder) {
    builder.onResolve({ filter: /^\./ }, ({ path, kind, importer }) => {
      const isHandler = kind === 'dynamic-import' && /(?:commands|show)\.ts$/.test(importer);
      return isHandler && !handlers.includes(path) ? { path, external: true } : undefined;
    });
  },
});

const program = {
  ...common,
  outdir: 'dist',
  supported: { 'dynamic-import': false },
  plugins: [separateLibraries, oneEditorApi],
};

rmSync(new URL('dist', import.meta.url), { recursive: true, force: true });
await Promise.all([
  build({
    ...common,
    entryPoints: Object.fromEntries(LIBRARIES.map((name) => [name, name])),
    outdir: 'dist/lib',
    plugins: [withoutUnused, withoutEsprima],
  }),
  build({
    ...program,
    entryPoints: {
      runner: 'src/runner.ts',
      extension: 'src/extension.ts',
    },
  }),
  build({
    ...program,
    stdin: { contents: FRONT_ENDS, resolveDir: common.absWorkingDir },
    outdir: undefined,
    outfile: 'dist/cli-full.js',
  }),
  build({ ...common, entryPoints: ['src/mcp/sdk.ts'], outfile: 'dist/lib/mcp-sdk.js', sourcemap: false }),
  build({
    ...program,
    entryPoints: { 'cli-quick': 'src/cli/main.ts' },
    plugins: [separateLibraries, onlyHandlers('./check', './show')],
  }),
]);
writeFileSync(new URL('dist/cli.js', import.meta.url), CLI, { mode: 0o755 });
for (const name of ['tree-sitter.js', 'tree-sitter.wasm', ...GRAMMARS.map((each) => `tree-sitter-${each}.wasm`)])
  copyFileSync(new URL(name, import.meta.resolve(PARSER)), new URL(`dist/lib/${name}`, import.meta.url));

// A stack trace needs the file and the line. The original columns and names would be a third of the package.
const FIRST_THREE_FIELDS = /((?:[g-z\d+/]*[A-Za-f]){3})[^,;]+/g;
for (const name of readdirSync(new URL('dist', import.meta.url), { recursive: true })) {
  if (!name.endsWith('.map')) continue;
  const file = new URL(`dist/${name}`, import.meta.url);
  const map = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify({ ...map, names: [], mappings: map.mappings.replace(FIRST_THREE_FIELDS, '$1A') }));
}
