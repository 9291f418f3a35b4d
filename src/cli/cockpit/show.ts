import { wordedCheck } from '../../cockpit/check/finding';
import { readCriticalRules } from '../../cockpit/critical-rules';
import { findCockpit, requireCockpit } from '../../cockpit/find';
import { openingText, openSession, rulesText } from '../../cockpit/open';
import { readStatus, statusText } from '../../cockpit/status';
import { homeFolder } from '../../files/state-folder';
import type { Handler } from '../shell/command';
import { say } from '../shell/say';

export const status: Handler = async (call) => {
  const found = (await readStatus(requireCockpit(call.cwd))).status;
  return say(call, { ...found, check: wordedCheck(found.check, 'terminal') }, statusText(found));
};

export const open: Handler = async (call) => {
  const location = requireCockpit(call.cwd);
  // Loaded here, so that status does not pay for reading runs.
  const { orient } = await import('../../session/orient');
  const [found, orientation] = await Promise.all([
    openSession(location, homeFolder(call.env)),
    orient(location, call.env),
  ]);
  const opening = { ...found, orientation };
  return say(call, opening, openingText(opening));
};

export const rules: Handler = async (call) => {
  const found = readCriticalRules(findCockpit(call.cwd)?.root ?? call.cwd, homeFolder(call.env));
  return say(call, { version: 1, rules: found }, rulesText(found));
};
