import { readCriticalRules } from '../../cockpit/critical-rules';
import { findCockpit, requireCockpit } from '../../cockpit/find';
import { openingText, openSession, rulesText } from '../../cockpit/open';
import { readStatus, statusText } from '../../cockpit/status';
import { homeFolder } from '../../files/state-folder';
import { type Call, EXIT, type Handler } from '../command';

export const status: Handler = async (call) => {
  return show(call, (await readStatus(requireCockpit(call.cwd))).status, statusText);
};

export const open: Handler = async (call) => {
  return show(call, await openSession(requireCockpit(call.cwd), homeFolder(call.env)), openingText);
};

export const rules: Handler = async (call) => {
  const found = readCriticalRules(findCockpit(call.cwd)?.root ?? call.cwd, homeFolder(call.env));
  return show(call, { version: 1, rules: found }, () => rulesText(found));
};

/** These commands inform; only `check` turns a failure into an exit code. */
function show<T>(call: Call, value: T, text: (value: T) => string): number {
  if (call.format === 'json') call.printJson(value);
  else call.print(text(value));
  return EXIT.ok;
}
