import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { checkout, scratch } from '../support/sandbox';
import { filledIn, unpack } from './archive.mjs';
import { world } from './world.mjs';

const FIXTURES = path.join(checkout, 'test/fixtures/released');

/** The built checkout under test. Naming a release's own shows that the tests ask nothing that it did not do. */
export const build = process.env.COCKPIT_TEST_BUILD ?? checkout;

export const RELEASES = fs.readdirSync(FIXTURES);

export const scenesOf = (release) =>
  fs
    .readdirSync(path.join(FIXTURES, release))
    .map((file) => path.basename(file, '.json'))
    .filter((name) => name !== 'surface');

/** A release need not have frozen every scene. */
export const releasesWith = (scene) => RELEASES.filter((release) => scenesOf(release).includes(scene));

export const fixture = (release, name) =>
  JSON.parse(fs.readFileSync(path.join(FIXTURES, release, `${name}.json`), 'utf8'));

export const newWorld = () => world(scratch('world'), build);

/** A run's stray processes are found by its id, so two copies of one fixture would end each other's agents. */
function withNewIds(frozen) {
  const ending = randomBytes(2).toString('hex');
  return JSON.parse(JSON.stringify(frozen).replace(/(\d{8}-\d{6}-[a-z0-9]{2})[a-f0-9]{4}/g, `$1${ending}`));
}

/** A world as the release left it, with what its scene returned. */
export function thaw(release, name) {
  const user = newWorld();
  const { files, frozenAt, ...known } = withNewIds(fixture(release, name));
  unpack({ files, frozenAt }, user.base);
  return { user, ...filledIn(known, user.base) };
}
