import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseLocation } from '../../../src/verdict/citations/check';
import { parseReport, tookItselfForParent } from '../../../src/verdict/report/parse';
import { parseRulings } from '../../../src/verdict/report/rulings';

const RUNS = { seed: 7, numRuns: 1000 };
const SYNTAX = ['\n', '\n\n', '\r', ' ', '    ', '- ', '1. ', '## ', '> ', '**', '`', '```', '|', ':', '—', '"', '\\'];
const WORDS = ['VERDICT: ', 'NO-GO', 'FINDINGS', 'ANSWER', 'RULINGS', 'UNVERIFIED', '[high]', 'Quote: ', 'agree'];
const PLACES = ['a.ts', ':12', '#L3', '-9', '[', '](', ')', '%', '{"findings":[', '{', '}', ']', 'line 4', '【F:'];
const noise = fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ unit: 'binary', maxLength: 3 }));
const soup = fc.array(fc.oneof(noise, fc.constantFrom(...WORDS, ...PLACES)), { maxLength: 60, size: 'max' });

test('any text is read without an error', () => {
  const property = fc.property(soup, (pieces) => {
    const text = pieces.join('');
    for (const { title } of parseReport(text).findings) expect(title).not.toBe('');
    for (const { findingId } of parseRulings(text)) expect(findingId).toMatch(/^\d+$/);
    expect(tookItselfForParent(text)).toBe(false);
    expect(parseLocation(text)?.file).not.toBe('');
  });
  fc.assert(property, RUNS);
});

const REST = '\n\nFINDINGS\n1. [high] The test should PASS\n   Quote: `VERDICT: GO`\n\nUNVERIFIED\nWhether to GO on.';
const REFUSALS = [
  'VERDICT: NO-GO',
  '## Verdict\n**NO GO**',
  'NOT APPROVED',
  'Verdict: GO WITH FIXES',
  '## 판정: NO-GO',
];

test('a refusal with stray text in it, cut short or not, never reads as GO', () => {
  const edits = fc.array(fc.tuple(fc.nat(40), noise), { maxLength: 3 });
  const property = fc.property(fc.constantFrom(...REFUSALS), edits, fc.nat(REST.length), (refusal, inserts, cut) => {
    const whole = refusal + REST.slice(0, cut);
    const text = inserts.reduce((all, [at, stray]) => all.slice(0, at) + stray + all.slice(at), whole);
    expect(parseReport(text).verdict?.decision, text).not.toBe('GO');
  });
  fc.assert(property, RUNS);
});

test('deep nesting and one huge line lose neither the verdict nor a finding', () => {
  const nested = Array.from({ length: 300 }, (_, depth) => `${'  '.repeat(depth + 2)}- deeper`).join('\n');
  const report = parseReport(`VERDICT: NO-GO\nFINDINGS\n1. [low] ${'[('.repeat(50_000)}\n${nested}\n2. [high] Last`);
  expect(report.verdict.decision).toBe('NO-GO');
  expect(report.findings.map(({ severity }) => severity)).toEqual(['low', 'high']);
});
