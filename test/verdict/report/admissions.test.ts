import { expect, test } from 'vitest';
import { wordOverTurns } from '../../../src/verdict/report/admissions';

const round = (body, verdict = 'DONE') => ({
  report: `VERDICT: ${verdict}\n\n${body}\n\nUNVERIFIED\nnone`,
  byUser: false,
});
const asked = (...args) => ({ ...round(...args), byUser: true });
const COUPON = 'LEFT UNDONE\n- Coupons never expire';
const NONE = 'LEFT UNDONE\n- none';

test.each([
  'None',
  '- None.',
  '_(none)_',
  '- N/A',
  'Nothing remains.',
  '- None made',
  '- No assumptions.',
  'None — all done',
])('%j is no admission', (said) => {
  const word = wordOverTurns([round(`ASSUMPTIONS\n${said}\n\nLEFT UNDONE\n${said}`)]);
  expect(word).toEqual({ summary: '', leftUndone: [], assumptions: [] });
});

test.each(['None of the errors is translated', 'None, except the export', 'No retry yet', '优惠券不会过期'])(
  '%j is one',
  (said) => expect(wordOverTurns([round(`LEFT UNDONE\n- ${said}`)]).leftUndone).toEqual([said]),
);

test.each([
  ['a round that repeats it', [round(`${COUPON}.`)], [/^Coupons never expire\.$/]],
  ['a round that says nothing', [round('')], [/^Coupons never expire$/]],
  ['a round that says none', [round(NONE)], [/^Coupons never expire \(/]],
  ['a round that adds another', [round('LEFT UNDONE\n- Docs')], [/^Docs$/, /^Coupons/]],
  ['a turn of the user that says nothing', [asked('')], [/^Coupons never expire$/]],
  ['a turn of the user that is cut off', [{ report: '', byUser: true }], [/^Coupons never expire$/]],
  ['a turn of the user that says none', [round(NONE), asked(NONE)], []],
  ['a blocked round, and then an answer', [round('LEFT UNDONE\n- All', 'BLOCKED: why?'), asked('')], [/^Coupons/]],
])('what is left undone after %s', (_, later, expected) => {
  expect(wordOverTurns([round(COUPON), ...later]).leftUndone).toEqual(expected.map((it) => expect.stringMatching(it)));
});

test('a name from the code keeps its case at the start of a summary', () => {
  for (const name of ['isAbsolute(uri)', 'parse()', 'read_all', 'uri.host'])
    expect(wordOverTurns([round(`DONE\n- \`a.js\`: ${name} is new`)]).summary).toBe(`${name} is new.`);
});

test('tests and lockfiles are in the summary only where the slice has nothing else', () => {
  const summaryOf = (done) => wordOverTurns([round(`DONE\n${done}`)]).summary;
  expect(summaryOf('- **`test/a.js`**: covers tax\n- `package-lock.json`: updated\n- `a.js`: adds tax')).toBe(
    'Adds tax.',
  );
  expect(summaryOf('- `test/a.js`: covers tax')).toBe('Covers tax.');
});

test("a writer's opening sentence is the summary, in place of its files", () => {
  const turn = round('DONE\n- Orders can be paid by card\n- `app.js`: mounts the route\n- pay.js: calls the bank');
  expect(wordOverTurns([turn]).summary).toBe('Orders can be paid by card.');
});

test('assumptions add up, and the summary is that of the last report with one', () => {
  const turns = [
    round('DONE\n- `a.js`: a start\n\nASSUMPTIONS\n- Tax is 8%\n\nLEFT UNDONE\n- Everything', 'BLOCKED: which?'),
    asked('DONE\n- `a.js`: adds tax\n- a.test.js: Tests it.\n\nASSUMPTIONS\n- Euros\n- tax is 8%.'),
    round('ASSUMPTIONS\n- none'),
  ];
  expect(wordOverTurns(turns)).toEqual({
    summary: 'Adds tax.',
    leftUndone: [],
    assumptions: ['Tax is 8%', 'Euros'],
  });
});
