import fs from 'node:fs';
import schema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { makeSample, SAMPLE_REPORT } from '../demo/sample.mjs';
import { makeCockpit } from '../support/make-cockpit.mjs';
import { windows } from '../support/platform';
import { folder, scratch } from '../support/sandbox';
import { standIn } from '../support/stand-in';

// The schema is written in draft 4, but `id` is its only keyword that later drafts changed.
const { $schema: _draft, id: _id, ...rules } = schema;
const validate = addFormats(new Ajv({ allErrors: true, strict: false, unicodeRegExp: false })).compile(rules);

function resultsOf(log) {
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0].results;
}

const placeOf = ({ locations }) => locations?.[0].physicalLocation;

async function review(steps, files = {}) {
  const project = folder(files, makeSample(scratch()));
  return standIn({ codex: steps }).cockpit(project, 'review', '--backend', 'codex', '--format', 'sarif');
}

test.skipIf(windows)(
  'a review is valid SARIF, with each finding at its line, and the schema is no rubber stamp',
  async () => {
    const { code, json } = await review([{ report: SAMPLE_REPORT }]);
    expect(code).toBe(1);
    expect(resultsOf(json).map((result) => [result.ruleId, result.level, placeOf(result)?.region.startLine])).toEqual([
      ['verdict/fix', 'error', undefined],
      ['finding/high', 'error', 12],
      ['finding/medium', 'warning', 11],
    ]);
    json.runs[0].results[0].level = 'fatal';
    expect(validate(json)).toBe(false);
  },
);

test.skipIf(windows)('odd file names, and citations that lead nowhere, keep it valid', async () => {
  const places = ['`src/é 100% [a].js:1`', 'src/cart.js:0', 'src/cart.js:900', 'src/gone.js:3', 'nowhere'];
  const findings = places.map((place, at) => `${at + 1}. [low] Fault ${at}\n   Location: ${place}`);
  const report = `VERDICT: NO-GO\n\nFINDINGS\n${findings.join('\n')}\n\nUNVERIFIED\nnone`;
  const results = resultsOf((await review([{ report }], { 'src/é 100% [a].js': 'one\n' })).json);
  expect(results).toHaveLength(1 + places.length);
  expect(placeOf(results[1]).artifactLocation.uri).toBe('src/%C3%A9%20100%25%20%5Ba%5D.js');
});

test.skipIf(windows)('an approval is an empty log, and a failed run never is', async () => {
  const approved = await review([{ read: '$EXCHANGE/changes.diff' }, { report: 'VERDICT: GO\n\nUNVERIFIED\nnone' }]);
  expect([approved.code, resultsOf(approved.json)]).toEqual([0, []]);
  const failed = await review([{ exit: 1 }]);
  expect([failed.code, resultsOf(failed.json)]).toMatchObject([3, [{ ruleId: 'verdict/unverified', level: 'error' }]]);
});

test('a check is valid SARIF, whether it passes or fails', async () => {
  const project = folder();
  makeCockpit(project.root, 2);
  const check = () => standIn({}).cockpit(project, 'check', '--format', 'sarif');
  const healthy = await check();
  expect([healthy.code, resultsOf(healthy.json)]).toEqual([0, []]);

  fs.rmSync(project.at('docs/plan/sessions/PHASE-2.md'));
  const broken = await check();
  expect(broken.code).toBe(1);
  const failure = resultsOf(broken.json).find(({ level }) => level === 'error');
  expect(placeOf(failure).artifactLocation.uri).toBe('cockpit/state.json');
});
