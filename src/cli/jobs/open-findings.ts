import { listFindings } from '../../history/read-run';
import { atLine } from '../../model/finding';
import { openProject } from '../../runs/project';
import { isSettled } from '../../verdict/recommend';
import { findingView } from '../../verdict/show/finding-view';
import { publicFinding } from '../../verdict/show/json';
import { findingRows, Page } from '../../verdict/show/text-page';
import { EXIT, type Handler } from '../shell/command';

export const openFindings: Handler = async (call) => {
  const open = (await listFindings(await openProject(call.cwd, call.env)))
    .filter(({ finding }) => !isSettled(finding))
    .map(({ run, finding, line }) => ({ run, finding: atLine(finding, line) }));
  if (call.format === 'json') {
    call.printJson({
      version: 1,
      findings: open.map(({ run, finding }) => ({ ...publicFinding(finding), run: run.id })),
    });
  } else {
    const page = new Page(process.stdout.columns || 120);
    for (const [at, { run, finding }] of open.entries()) {
      if (run !== open[at - 1]?.run) page.row(['dim', 'Run'], ['bold', run.id], ['dim', `   ${run.asked}`]);
      findingRows(page, { ...findingView(finding, run), proof: undefined, replies: [] });
    }
    if (open.length === 0) call.print('No finding is open in this checkout.');
    else call.printLines(page.lines);
  }
  return open.length > 0 ? EXIT.attention : EXIT.ok;
};
