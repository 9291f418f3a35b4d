// No Mac runs these tests, so they read the profile as its compiler would: the last rule that fits decides.
import { describe, expect, it } from 'vitest';
import { shallowestFirst } from '../../src/sandbox/room';
import { seatbeltArguments } from '../../src/sandbox/seatbelt';

const STATE = '/Users/a/.local/state/harness-cockpit';
const checkout = `${STATE}/w/w1/app") (allow default`;
const temp = `${STATE}/w/w1/.own/tmp`;
const paths = shallowestFirst([
  { path: STATE, access: 'none' },
  { path: '/Users/a/.aws', access: 'none' },
  { path: `${checkout}/config/secret.env`, access: 'none' },
  { path: `${STATE}/w/w1`, access: 'read' },
  { path: checkout, access: 'write' },
  { path: temp, access: 'write' },
]);

function profileOf(options = {}) {
  const args = seatbeltArguments({ checkout, temp, paths, ...options });
  const given = Object.fromEntries(args.slice(0, -2).flatMap((arg) => (arg === '-D' ? [] : [arg.split(/=(.*)/s)])));
  const text = args.at(-1);
  const fits = (rule, path) => {
    const [, kind, name] = /\((subpath|literal) \(param "(\w+)"\)\)/.exec(rule) ?? [];
    if (kind) return path === given[name] || (kind === 'subpath' && path.startsWith(`${given[name]}/`));
    const pattern = /^[^#]*?(?<!require-all )\(regex #"([^"]+)"\)/.exec(rule)?.[1];
    return pattern ? new RegExp(pattern).test(path) : !rule.slice(1).includes('(');
  };
  const allows = (operation, path) =>
    text
      .split('\n')
      .findLast((rule) => rule.split(/[ )]/).includes(operation) && fits(rule, path))
      ?.startsWith('(allow') ?? false;
  return { text, allows };
}

describe('the profile for a Mac', () => {
  it('starts from nothing, is balanced, and holds no path as text', () => {
    const { text } = profileOf({ network: true, databases: true });
    expect(text.split('\n').slice(0, 2)).toEqual(['(version 1)', '(deny default)']);
    expect(text).not.toMatch(/allow default|Users|launchservices|appleevent|lsopen|procargs/i);
    for (const rule of text.split('\n')) expect(rule.split('(').length).toBe(rule.split(')').length);
  });

  it.each([
    [`${checkout}/src/a.js`, true, true],
    [`${temp}/tsx-501/1.pipe`, true, true],
    ['/private/var/folders/ab/cd/T/tmp.X', true, true],
    ['/dev/null', true, true],
    ['/usr/bin/git', true, false],
    ['/Users/a/.zshrc', true, false],
    [`${STATE}/w`, true, false],
    [`${STATE}/w/w2/app/a.js`, false, false],
    ['/Users/a/.aws/credentials', false, false],
    [`${checkout}/config/secret.env`, false, false],
  ])('%s can be read: %s, and written: %s', (path, read, written) => {
    const { allows } = profileOf();
    expect([allows('file-read*', path), allows('file-write*', path)]).toEqual([read, written]);
  });

  it('keeps the folder of a denied file from being moved', () => {
    const { text } = profileOf();
    expect(text.match(/deny file-write-unlink/g)).toHaveLength(2);
  });

  it("reaches its own sockets, and the host's databases only with its network", () => {
    const reached = (options) =>
      [`${temp}/1.pipe`, '/Users/a/.docker/run/docker.sock', '/private/tmp/.s.PGSQL.5432'].map((path) =>
        profileOf(options).allows('network-outbound', path),
      );
    expect(reached()).toEqual([true, false, false]);
    expect(reached({ network: true, databases: true })).toEqual([true, false, true]);
    expect(profileOf().text).not.toContain('(remote ip "*:*")');
  });
});
