import { describe, expect, test } from 'vitest';
import { windows } from '../support/platform';
import { setUp } from './scenes.mjs';
import { answersIn } from './sessions.mjs';
import { build, fixture, newWorld, RELEASES } from './support';
import { documentedErrorCodes, helpFacts, knownSettings, manifestFacts } from './surface.mjs';

const missing = (released, today) => released.filter((fact) => !today.includes(fact));

function project() {
  const user = newWorld();
  setUp(user);
  return user;
}

/** A session is gone through once, however many releases have it. */
const sessions = {};
const answersToday = (name) => (sessions[name] ??= answersIn(name, project()));

describe.each(RELEASES)('what %s offered is still there', (release) => {
  const released = fixture(release, 'surface');

  test("the editor's commands, settings, keybindings, views and tools", () => {
    expect(missing(released.manifest, manifestFacts(build))).toEqual([]);
  });

  test('the documented error codes', () => {
    expect(missing(released.errorCodes, documentedErrorCodes(build))).toEqual([]);
  });

  test.skipIf(windows)('each command, with its flags and actions', async () => {
    expect(missing(released.help, await helpFacts(project()))).toEqual([]);
  });

  test.skipIf(windows)('the settings of config.toml', async () => {
    expect(await knownSettings(project(), [...released.settings, 'no_such_setting'])).toEqual(released.settings);
  });

  test.skipIf(windows).each(Object.keys(released.answers))(
    '%s: exit codes, error codes and documented JSON fields',
    { timeout: 240_000 },
    async (name) => {
      const flat = (all) => Object.entries(all).flatMap(([line, facts]) => facts.map((fact) => `${line} → ${fact}`));
      expect(missing(flat(released.answers[name]), flat(await answersToday(name)))).toEqual([]);
    },
  );
});
