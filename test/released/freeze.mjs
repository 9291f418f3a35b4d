// Usage: node test/released/freeze.mjs BUILT_CHECKOUT NAME [FIXTURE...]
// Writes what that release stores, prints and offers to test/fixtures/released/NAME/.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { hiddenText, pack, TREES, unpack, withPlaceholders } from './archive.mjs';
import { documentedPart, documentedTypes, factsOf } from './documented.mjs';
import { SCENES, setUp } from './scenes.mjs';
import { answersIn, SESSIONS } from './sessions.mjs';
import { documentedErrorCodes, documentedSettings, helpFacts, manifestFacts } from './surface.mjs';
import { world } from './world.mjs';

const [checkout, release, ...only] = process.argv.slice(2);
if (!release) {
  console.error('Usage: node test/released/freeze.mjs BUILT_CHECKOUT NAME [FIXTURE...]');
  process.exit(2);
}
const build = fs.realpathSync(checkout);
const target = path.join(import.meta.dirname, '../fixtures/released', release);
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'cockpit-freeze-')));
const newWorld = () => world(fs.mkdtempSync(path.join(scratch, 'world-')), build);
const types = documentedTypes(build);

function project() {
  const user = newWorld();
  setUp(user);
  return user;
}

async function surface() {
  const answers = {};
  for (const name of Object.keys(SESSIONS))
    answers[name] = await answersIn(name, project(), (args, json) => documentedPart(types, args, json));
  return {
    manifest: manifestFacts(build),
    help: await helpFacts(project()),
    settings: documentedSettings(build),
    errorCodes: documentedErrorCodes(build),
    answers,
  };
}

async function scene(name) {
  const user = project();
  const known = await SCENES[name](user);
  // Temporary files are left out, as after a restart.
  const files = pack(user.base, (file) => !/^(bin|tmp)(\/|$)/.test(file));
  // A heartbeat counts as a sign of life for half a minute.
  const frozenAt = new Date(Date.now() - 60_000).toISOString();
  const frozen = { frozenAt, files: withPlaceholders(files, user.base) };
  return { ...known, printed: await printedFrom(frozen), ...frozen };
}

/** What the release prints from a copy of its own fixture, as the tests will ask it of a later build. */
async function printedFrom(frozen) {
  const user = newWorld();
  unpack(frozen, user.base);
  const printed = [];
  for (const cwd of TREES.filter((tree) => fs.existsSync(user.at(tree)))) {
    const runs = await user.json(['runs'], { cwd });
    const cockpit = fs.existsSync(user.at(cwd, 'cockpit')) ? [['status']] : [];
    for (const args of [...runs.map(({ id }) => ['runs', 'show', id]), ...cockpit]) {
      const { exit, stdout } = await user.run([...args, '--json'], { cwd });
      printed.push({ cwd, args, exit, json: factsOf(documentedPart(types, args, JSON.parse(stdout))) });
    }
  }
  return withPlaceholders(printed, user.base);
}

try {
  fs.mkdirSync(target, { recursive: true });
  for (const name of only.length > 0 ? only : [...Object.keys(SCENES), 'surface']) {
    const frozen = await (name === 'surface' ? surface() : scene(name));
    const text = JSON.stringify(frozen, null, 1);
    const whole = [text, ...hiddenText(frozen.files ?? {})].join('\n');
    const local = [scratch, build, import.meta.dirname, process.execPath].find((each) => whole.includes(each));
    if (local) throw new Error(`${name} holds the path ${local}. Give it a placeholder in archive.mjs.`);
    fs.writeFileSync(path.join(target, `${name}.json`), `${text}\n`);
    console.log(name);
  }
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}
