import { chmodSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

// Each library is a bundle of its own, shared by the three programs and parsed only when one of them imports it.
const LIBRARIES = ['diff', 'execa', 'jsonc-parser', 'picomatch', 'smol-toml'];

const common = {
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  minify: true,
  logLevel: 'warning',
  // The UMD build of jsonc-parser hides its requires from bundlers.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
};

const separateLibraries = {
  name: 'separate-libraries',
  setup(builder) {
    const filter = new RegExp(`^(${LIBRARIES.join('|')})$`);
    builder.onResolve({ filter }, ({ path }) => ({ path: `./lib/${path}.js`, external: true }));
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

// Node parses a whole bundle before it runs a line. So cli.js holds only the commands that hooks and agents run all
// day, and hands every other to cli-full.js.
const QUICK_COMMANDS = ['check', 'status', 'open', 'rules'];
const quickCommandsOnly = {
  name: 'quick-commands-only',
  setup(builder) {
    builder.onResolve({ filter: /^\./ }, ({ path, kind, importer }) => {
      const isHandler = kind === 'dynamic-import' && importer.endsWith('commands.ts');
      return isHandler && !['./check', './show'].includes(path) ? { path, external: true } : undefined;
    });
  },
};

const program = {
  ...common,
  outdir: 'dist',
  supported: { 'dynamic-import': false },
  plugins: [separateLibraries, oneEditorApi],
};

rmSync(new URL('dist', import.meta.url), { recursive: true, force: true });
await Promise.all([
  build({ ...common, entryPoints: Object.fromEntries(LIBRARIES.map((name) => [name, name])), outdir: 'dist/lib' }),
  build({
    ...program,
    entryPoints: {
      'cli-full': 'src/cli/main.ts',
      runner: 'src/runner.ts',
      extension: 'src/extension.ts',
      editor: 'src/editor/register.ts',
    },
  }),
  build({
    ...program,
    entryPoints: { cli: 'src/cli/main.ts' },
    banner: {
      js: `"use strict";if(!${JSON.stringify(QUICK_COMMANDS)}.includes(process.argv[2]))return require("./cli-full.js");`,
    },
    plugins: [separateLibraries, quickCommandsOnly],
  }),
]);
chmodSync(new URL('dist/cli.js', import.meta.url), 0o755);
