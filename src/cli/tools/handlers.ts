import { CockpitError } from '../../model/errors';
import { openProject } from '../../runs/project';
import { diagnose, withTrials } from '../../tools/doctor';
import { diagnosisDocument } from '../../tools/doctor-page';
import { bugReport } from '../../tools/doctor-report';
import { registerMcp } from '../../tools/register-mcp';
import { scorecard } from '../../tools/scorecard';
import { scorecardDocument } from '../../tools/scorecard-page';
import { installSkill, planSkill } from '../../tools/skill';
import { EXIT, type Handler } from '../shell/command';
import { say } from '../shell/say';
import { printDocument } from './print-document';

export const doctor: Handler = async (call) => {
  const origin = { cwd: call.cwd, env: call.env, ask: call.ask, wording: 'terminal' as const };
  const named = call.values('backend');
  if (!call.flag('trial') && (named.length > 0 || call.flag('yes'))) {
    throw new CockpitError('usage', '--backend and --yes work only with --trial. Add --trial, or leave them out.');
  }
  let diagnosis = await diagnose(origin);
  if (call.flag('trial')) {
    const stop = new AbortController();
    process.once('SIGINT', () => stop.abort());
    const onStart = (backend: string) => call.note(`Trying ${backend}. This calls its model, and Ctrl+C cancels it.`);
    diagnosis = await withTrials(origin, diagnosis, named, { onStart, signal: stop.signal });
  }
  if (call.flag('report')) {
    const report = await bugReport(origin, diagnosis);
    printDocument({ ...call, format: call.format === 'json' ? 'json' : 'markdown' }, { version: 1, ...report }, report);
  } else printDocument(call, diagnosis, diagnosisDocument(diagnosis));
  return diagnosis.ok ? EXIT.ok : EXIT.attention;
};

export const showScorecard: Handler = async (call) => {
  const card = scorecard(await openProject(call.cwd, call.env));
  printDocument(call, card, scorecardDocument(card));
  return EXIT.ok;
};

const RESULT = { written: 'Wrote', current: 'Up to date:', kept: 'Kept your version of' };

const SERVER = {
  registered: 'Registered "cockpit mcp" in',
  current: '"cockpit mcp" is registered in',
  offered: 'With --yes, "cockpit mcp" would be registered in',
  failed: 'Could not register "cockpit mcp" in',
};

export const skill: Handler = async (call) => {
  const plan = planSkill(await openProject(call.cwd, call.env), call.flag('project') ? 'project' : 'user');
  if (call.flag('dry-run')) {
    const places = plan.files.map(({ path, state }) => `${path} (${state})`);
    return say(call, { version: 1, ...plan }, [...places, '', plan.text.trimEnd()].join('\n'));
  }
  const files = await installSkill(call, plan);
  const lines = files.map(
    ({ path, result, backup }) => `${RESULT[result]} ${path}${backup ? ` (your version is in ${backup})` : ''}`,
  );
  const agrees = async (paths: string[]) =>
    (call.ask.interactive || call.flag('yes')) &&
    call.ask.confirm({
      title: 'Also register "cockpit mcp", so that your agents can ask for a second opinion from inside their sandbox?',
      detail: `It adds a server to ${paths.join(' and ')}.`,
      action: 'Register it',
    });
  // A registration names a path of this machine, so it is the user's and never a project's.
  const mcp = call.flag('project') ? [] : await registerMcp(call.env, agrees);
  const servers = mcp.map(({ file, result, problem }) => `${SERVER[result]} ${file}${problem ? `: ${problem}` : ''}`);
  say(call, { version: 1, files, mcp }, [...lines, ...servers].join('\n'));
  return mcp.some(({ problem }) => problem) ? EXIT.attention : EXIT.ok;
};
