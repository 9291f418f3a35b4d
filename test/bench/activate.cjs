// Usage: node activate.cjs
// Activates the built extension in the current folder, trusted, with no file open and no view showing.
const asyncHooks = require('node:async_hooks');
const childProcess = require('node:child_process');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');

const IDLE_MS = 3000;
const root = path.resolve(__dirname, '../..');

/** Stands for any part of the API that `known` leaves out: it can be called, constructed and extended, and does nothing. */
function stub(known = {}) {
  // biome-ignore lint/complexity/useArrowFunction: An arrow function cannot be constructed.
  const blank = function () {};
  delete blank.name;
  return new Proxy(blank, {
    get(target, key) {
      if (key in known) return known[key];
      if (key === 'prototype') return target.prototype;
      if (key === Symbol.toPrimitive) return () => '';
      if (key === Symbol.iterator) return () => [].values();
      return key === 'then' ? undefined : stub();
    },
    set: (_target, key, value) => Reflect.set(known, key, value),
    apply: () => stub(),
    construct: (target, _args, extending) =>
      extending.prototype === target.prototype ? stub() : Object.create(extending.prototype),
  });
}

const uri = (fsPath) => ({ scheme: 'file', fsPath, path: fsPath, toString: () => `file://${fsPath}` });
const failure = (message) => {
  throw new Error(`The extension showed an error: ${message}`);
};
const vscode = {
  Uri: stub({ file: uri }),
  env: stub({ appName: 'Visual Studio Code' }),
  window: stub({
    activeTextEditor: undefined,
    visibleTextEditors: [],
    terminals: [],
    createTreeView: () => stub({ visible: false }),
    showErrorMessage: failure,
  }),
  workspace: stub({
    isTrusted: true,
    workspaceFolders: [{ uri: uri(process.cwd()), name: 'sample', index: 0 }],
    textDocuments: [],
    findFiles: async () => [],
    getConfiguration: () => stub({ get: (_key, fallback) => fallback }),
  }),
};
// The bundle copies the module's own properties, so each name that the API declares has to be one.
const declared = fs.readFileSync(require.resolve('@types/vscode/index.d.ts'), 'utf8');
for (const [, name] of declared.matchAll(/^\s+(?:export )?(?:class|enum|namespace) (\w+)/gm)) vscode[name] ??= stub();
const load = Module._load;
Module._load = (name, ...rest) => (name === 'vscode' ? vscode : load(name, ...rest));

const memento = () => stub({ get: (_key, fallback) => fallback });
const context = stub({
  subscriptions: [],
  extensionPath: root,
  extensionUri: uri(root),
  asAbsolutePath: (file) => path.join(root, file),
  globalState: memento(),
  workspaceState: memento(),
});

async function activate() {
  await require(path.join(root, 'dist/extension.js')).activate(context);
  if (context.subscriptions.length === 0) throw new Error('The extension registered nothing.');
}

async function watchIdle() {
  const idle = new Promise((resolve) => setTimeout(resolve, IDLE_MS));
  const timers = new Set();
  let processes = 0;
  asyncHooks
    .createHook({
      init(id, type) {
        if (type === 'Timeout') timers.add(id);
        if (type === 'PROCESSWRAP') processes++;
      },
      destroy: (id) => timers.delete(id),
    })
    .enable();
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    const run = childProcess[name];
    childProcess[name] = (...args) => {
      processes++;
      return run(...args);
    };
  }
  await activate();
  await idle;
  return { processes, timers: timers.size };
}

watchIdle().then((result) => {
  fs.writeSync(1, JSON.stringify(result));
  process.exit();
});
