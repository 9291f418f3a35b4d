import { expect, test } from 'vitest';
import { GO } from '../support/reports.mjs';
import { eachAgent, readDiff, reporting, workbench } from './workbench';

const FILES = 6;
const content = (file) =>
  Array.from(
    { length: 220 },
    (_, line) => `exports.value_${file}_${line} = compute(${line}, 'a line of the usual length');\n`,
  ).join('');

eachAgent((id) => {
  test('what is counted as read is what reached the model, and a large change is read in its parts', async () => {
    const { job, project, model } = await workbench(id, []);
    project.write(Object.fromEntries(Array.from({ length: FILES }, (_, file) => [`m${file}.js`, content(file)])));
    project.write({ 'wide.js': `${Array.from({ length: 600 }, (_, at) => `piece_${at}`).join(' ')}\n` });
    const reached = (requests) => {
      const sent = JSON.stringify(requests);
      const files = Array.from({ length: FILES }, (_, file) => [
        `m${file}.js`,
        new Set(sent.match(new RegExp(`value_${file}_\\d+ = compute\\(\\d+, 'a line of the usual length`, 'g')))
          .size === 220,
      ]);
      return [...files, ['wide.js', new Set(sent.match(/piece_\d+/g)).size >= 590]]
        .filter(([, whole]) => whole)
        .map(([name]) => name);
    };

    // One read of the whole diff, an approval, and the same approval when it is asked to read the rest.
    model.script([readDiff, { text: GO }]);
    const lazy = (await job(['review'])).json;
    expect(lazy.recommendation === 'ship').toBe(reached(model.requests).length === FILES + 1);
    const counted = lazy.subject.files
      .map(({ path }) => path)
      .filter((path) => path !== 'sum.js' && !lazy.unread?.includes(path));
    expect(reached(model.requests)).toEqual(expect.arrayContaining(counted));

    const before = model.requests.length;
    const { launches } = (await job(['review', '--dry-run'])).json;
    const parts = launches[0].brief.match(/part-\d+\.diff/g).map((name) => ({ exchange }) => ({
      read: `${exchange}/${name}`,
    }));
    model.script([...parts, ...reporting()]);
    const { json } = await job(['review']);
    expect(json).toMatchObject({ recommendation: 'ship' });
    expect(reached(model.requests.slice(before))).toHaveLength(FILES + 1);
    expect(model.requests.length - before).toBeLessThanOrEqual(parts.length + 2);
  });

  test('a report outside the layout is restated in the same session', async () => {
    const { job, model } = await workbench(id, [
      readDiff,
      { text: `${GO}\nAll in all a tidy change.` },
      ...reporting(),
    ]);
    const { json } = await job(['review']);
    // Droid resumes only with a Factory login.
    expect(json.recommendation).toBe(id === 'droid' ? 'decide' : 'ship');
    if (id === 'droid') return;
    expect(JSON.stringify(model.requests.at(-1).body)).toMatch(/a - b.*a tidy change.*Do not review again/);
  });
});
