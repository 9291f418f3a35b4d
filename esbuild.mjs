import { chmodSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

// Each library is a bundle of its own, shared by the three programs and parsed only when one of them imports it.
const LIBRARIES = ['diff', 'execa', 'gray-matter', 'jsonc-parser', 'markdown-it', 'picomatch', 'smol-toml'];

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

rmSync(new URL('dist', import.meta.url), { recursive: true, force: true });
await Promise.all([
  build({ ...common, entryPoints: Object.fromEntries(LIBRARIES.map((name) => [name, name])), outdir: 'dist/lib' }),
  build({
    ...common,
    entryPoints: { cli: 'src/cli/main.ts', runner: 'src/runner.ts' },
    outdir: 'dist',
    external: ['vscode'],
    supported: { 'dynamic-import': false },
    plugins: [separateLibraries],
  }),
]);
chmodSync(new URL('dist/cli.js', import.meta.url), 0o755);
