// What the demo's scripted model does. It keeps no state: each request holds the brief and the steps taken so far.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import picomatch from 'picomatch';
import { SAMPLE_REPORT } from './sample.mjs';
import { checkFile, PLANNED, SLICES } from './slices.mjs';

const CART = 'src/cart.js';
const SCRIPTED = 'This demo uses a scripted model: the CLI and its tools are real, the words were written in advance.';
const ITEMS = '[{ price: 1000, quantity: 2 }]';
const PROOFS = [
  {
    file: 'test/coupon-percent.check.js',
    test: checkFile('cart', 'total', 'a 10% coupon takes off a tenth', `total(${ITEMS}, { percent: 10 })`, 2295),
    fix: ['- discount +', '- Math.round(discount / 100) +'],
  },
  {
    file: 'test/no-coupon.check.js',
    test: checkFile('cart', 'total', 'an order needs no coupon', `total(${ITEMS})`, 2495),
    fix: ['total(items, coupon)', 'total(items, coupon = { percent: 0 })'],
  },
];
const BUGS = SAMPLE_REPORT.match(/^\d+\. .*(?:\n {3}.*)+/gm).map((text, at) => ({
  text: text.replace(/^\d+\. /, ''),
  quote: /Quote: `(.*)`/.exec(text)[1],
  ...PROOFS[at],
}));
const hasBug = (cart, { quote, fix }) => cart.includes(quote) && !cart.includes(fix[1]);

/** The one step of a model that serves every role, in whichever checkout of the sample. `pauseMs` makes it watchable. */
export function demoStep(sample, pauseMs) {
  return async ({ brief, exchange, request }) => {
    await sleep(pauseMs);
    const format = brief.slice(brief.lastIndexOf('## 6. Return format'));
    const [, role] = ROLES.find(([heading]) => heading.test(format));
    const reviewed = path.join(exchange, 'files', CART);
    const project = /The project is `(.+?)`/.exec(brief)?.[1] ?? sample;
    const heard = JSON.stringify(request.body.input);
    const { work = [], report } = role({ brief, heard, project, cart: readIfThere(reviewed) });
    const steps = [
      { text: SCRIPTED, sh: 'git log --oneline -3' },
      ...[path.join(exchange, 'changes.diff'), reviewed].filter(fs.existsSync).map((read) => ({ read })),
      ...work,
    ];
    return steps[stepsTaken(request.body.input)] ?? { text: `${report}\n\nUNVERIFIED\n${SCRIPTED}` };
  };
}

/** Each role is known by a heading in the report that its brief asks for. */
const ROLES = [
  [/^RULINGS$/m, judge],
  [/^PROOF$/m, prover],
  [/^GATES$/m, (job) => sliceWriter(job) ?? writer(job)],
  [/^VERDICT: <DONE.*\s+ANSWER$/m, answer],
  [/^CHECKLIST$/m, audit],
  [/Reproduction:/, diagnosis],
  [/(?:)/, review],
];

function review({ cart, brief }) {
  const found = findingsIn(cart);
  const answer = /^ANSWER$/m.test(brief) ? '\n\nANSWER\nA real model would answer your question here.' : '';
  const earlier = [...brief.matchAll(/^- (E\d+): .*? It was at `.*?`, `(.*?)`\./gm)].map(
    ([, id, quote]) =>
      `- ${id}: ${BUGS.some((bug) => bug.quote === quote && hasBug(cart, bug)) ? 'still there' : `fixed — The function total has been rewritten.`}`,
  );
  const rechecks = earlier.length > 0 ? `\n\nEARLIER\n${earlier.join('\n')}` : '';
  return { report: `VERDICT: ${found ? 'NO-GO' : 'GO'}${answer}\n\nFINDINGS\n${found || 'none'}${rechecks}` };
}

function audit(job) {
  const answers = [...job.brief.matchAll(/^- ([CR]\d+): ([^:\n]*)/gm)].map(([, id, name]) =>
    name === 'Error contracts' && findingsIn(job.cart)
      ? `- ${id}: FAIL — ${CART}, see the findings`
      : `- ${id}: PASS — the script knows of no fault here`,
  );
  return { report: `${review(job).report}\n\nCHECKLIST\n${answers.join('\n')}` };
}

function diagnosis({ project }) {
  const found = findingsIn(readIfThere(path.join(project, CART)));
  return {
    report: found ? `VERDICT: DONE\n\nFINDINGS\n${found}` : 'VERDICT: BLOCKED: the script knows of no other fault',
  };
}

function judge({ brief }) {
  const rulings = [...brief.matchAll(/^Finding (\w+), \w+, at `(.+?)`[\s\S]*?Cited line: (`.*`)/gm)].map(
    ([, id, place, quote]) =>
      `- Finding ${id}: agree\n  Reason: Nothing in the file guards against it.\n  Location: ${place}\n  Quote: ${quote}`,
  );
  return { report: `VERDICT: DONE\n\nRULINGS\n${rulings.join('\n')}` };
}

function answer({ brief }) {
  if (brief.includes('at least one dated link')) {
    return { report: 'VERDICT: BLOCKED: a script cannot search the web, so skip the practices stage in this demo' };
  }
  if (brief.includes('the slices that reach this goal')) return { report: `VERDICT: DONE\n\nANSWER\n${PLANNED.plan}` };
  if (brief.includes("this session's close draft")) {
    return { report: `VERDICT: DONE\n\nANSWER\n## Summary\n\nA real model would sum up the session here.` };
  }
  return {
    report: `VERDICT: DONE

ANSWER
A real model would answer your question here. The script knows one thing: \`total\` in ${CART} has to divide the coupon's percent by 100, and to accept an order without a coupon.`,
  };
}

function prover({ brief, project }) {
  const bug = BUGS.find(({ text }) => brief.includes(text.split('\n')[0].replace(/^\[\w+\] /, '')));
  if (!bug) return { report: 'VERDICT: BLOCKED: the script has no test for this finding' };
  const mended = readIfThere(path.join(project, CART)).replace(...bug.fix);
  return {
    work: [patchThroughShell(bug.file, bug.test), patchThroughShell(CART, mended)],
    report: `VERDICT: DONE\n\nPROOF\nTests: ${bug.file}\nCommand: node --test ${bug.file}`,
  };
}

/** A slice of the sample's queue. One of them asks first, and one knows what to do when it is sent back. */
function sliceWriter({ heard, brief }) {
  const slice = [...SLICES, PLANNED].find(({ marker }) => heard.includes(marker));
  if (!slice) return undefined;
  const isLater = heard.includes('The user has since said');
  if (slice.question && !isLater) return { report: `VERDICT: BLOCKED: ${slice.question}` };
  const asksForTests = brief.includes('every test passes');
  const files = (asksForTests ? slice.whenAskedForTests : isLater && slice.whenSentBack) || slice.files;
  const sections = [
    ['VERDICT: DONE\n\nDONE', `- ${slice.goal}`, ...Object.keys(files).map((file) => `- \`${file}\`: new`)].join('\n'),
    slice.admits && `LEFT UNDONE\n- ${slice.admits}`,
    slice.screen && `SCREENS\n- ${slice.screen}`,
    '$ALL_DONE',
  ];
  return {
    work: Object.entries(files).map((entry) => patchThroughShell(...entry)),
    report: sections.filter(Boolean).join('\n\n'),
  };
}

/** It mends the cart when the job is about the cart, and otherwise leaves a note where it may write. */
function writer({ brief, project }) {
  const allowed = /only these paths:\n\n((?:- .*\n)+)/.exec(brief)?.[1].match(/(?<=^- `)[^`]+/gm) ?? ['**'];
  const cart = readIfThere(path.join(project, CART));
  const mends = /cart|coupon|discount/i.test(brief) && picomatch.isMatch(CART, allowed);
  const mended = BUGS.reduce((text, { fix }) => text.replace(...fix), cart);
  const places = allowed.map((glob) => glob.replace(/[^/]*\*.*/, 'scripted-note.md'));
  const [file, content, what] =
    mends && (mended !== cart || cart.includes('Math.round'))
      ? [CART, mended, 'the percent is divided by 100, and the coupon is optional']
      : [
          places.find((place) => picomatch.isMatch(place, allowed)) ?? places[0],
          `// ${SCRIPTED}\n`,
          'a note, where a real model would do the work',
        ];
  // A file that the script does not know is never overwritten.
  const kept = file === CART && content === mended ? '' : readIfThere(path.join(project, file)).replace(content, '');
  // A fix that no test notices could never ship.
  const tests = file === CART ? BUGS.filter((bug) => picomatch.isMatch(bug.file, allowed)) : [];
  const done = [`- \`${file}\`: ${what}`, ...tests.map((bug) => `- \`${bug.file}\`: tests it`)];
  return {
    work: [patchThroughShell(file, kept + content), ...tests.map((bug) => patchThroughShell(bug.file, bug.test))],
    report: `VERDICT: DONE\n\nDONE\n${done.join('\n')}\n\n$ALL_DONE`,
  };
}

/** Codex gives a model that it does not know no patch tool, and takes this command in its place. */
function patchThroughShell(file, content) {
  const added = content.trimEnd().replace(/^/gm, '+');
  return { sh: `apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: ${file}\n${added}\n*** End Patch\nPATCH` };
}

/** The sample's bugs that this version of the cart still has. */
function findingsIn(cart) {
  const lines = cart.split(/\r?\n/).map((line) => line.trim());
  return BUGS.filter((bug) => lines.includes(bug.quote) && hasBug(cart, bug))
    .map(({ text, quote }, at) => `${at + 1}. ${text.replace(/(?<=cart\.js:)\d+/, lines.indexOf(quote) + 1)}`)
    .join('\n');
}

/** A resumed session also holds the tool calls of its earlier briefs. */
function stepsTaken(input) {
  const start = input.findLastIndex(
    (item) => item.role === 'user' && JSON.stringify(item).includes('YOU ARE THE WORKER'),
  );
  return input.slice(start).filter(({ type }) => type?.endsWith('_call_output')).length;
}

function readIfThere(file) {
  return fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file, 'utf8') : '';
}
