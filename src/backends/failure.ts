import type { AgentFailure, AgentResult } from '../model/agent';
import { oneLine } from '../model/text';
import { fieldsOf, parseJson, stringOf } from '../model/unknown';
import type { ProcessExit } from './backend';
import { resetTime } from './reset-time';

/** An error in the CLI's own words, never the agent's or a tool's. */
export interface StatedError {
  message: string;
  /** Given when the stream names the class; otherwise the status and the wording decide. */
  kind?: AgentFailure['kind'];
  status?: number;
  resetsAt?: string;
}

const LIMIT =
  /(?:usage|rate|spend(?:ing)?)[ _-]?limit|hit your [\w -]{0,20}limit|(?:hour|daily|weekly|monthly|session) limit|too many requests|(?<![\w.:/-])429(?![\w/-])|(?<!disk )quota|resource(?:_| has been )exhausted|credit balance|(?:out of|insufficient) credits/i;
const AUTH =
  /(?<![\w.:/-])401(?![\w/-])|unauthori[sz]ed|unauthenticated|not (?:logged|signed) in|(?:invalid|incorrect) api key|api key not valid|(?:no|invalid) authentication|authentication (?:required|failed)|set an auth method|missing environment variable|IneligibleTier|(?:log|sign) ?in again/i;
const BAD_FLAG =
  /(?:unknown|unexpected|unrecognized|invalid) (?:option|argument|flag|configuration|feature|value)|flag provided but not defined/i;
const REFUSED_MODEL =
  /\b(?:unknown|invalid|unsupported) model|model[_ ]not[_ ]found|\bmodels?\b.{0,80}\b(?:not (?:supported|found|available|exist)|unavailable for)|issue with the selected model|(?:no|not have) access to (?:the |this )?model|deployment.{0,40}not (?:found|exist)/i;
/** A limit that names a model leaves the vendor's other models free. */
const OF_ONE_MODEL =
  /\b(?:this|another|a different|per) model\b|\b(?:opus|sonnet|haiku|fable)\b|\b(?:gpt|gemini|grok)-\d/i;
const OUTAGE =
  /(?<![\w.:/-])5(?:0[0234]|2\d)(?![\w/-])|overloaded|at capacity|high demand|internal (?:server )?error(?!:)|(?:service|temporarily) unavailable|bad gateway|(?:gateway|request) time(?:d )?out|connection (?:failed|refused|reset|error)|unable to connect|stream (?:disconnected|ended)|fetch failed|\bE(?:CONN(?:REFUSED|RESET)|TIMEDOUT|AI_AGAIN|NOTFOUND|NETUNREACH)\b/i;

const THROTTLED = /\b429\b|too many requests|rate[ _-]?limit|exhausted|try again later/i;

/** No wait fills an empty account. */
const UNPAID =
  /credit balance|(?:out of|insufficient) credits|billing details|spend(?:ing)?[ _-]?limit|insufficient_quota/i;

const MESSAGE_WIDTH = 500;

export function failureOf(error: StatedError, now: Date): AgentFailure {
  const message = oneLine(withoutJson(error.message), MESSAGE_WIDTH) || 'The CLI reported an error and gave no reason.';
  const kind = error.kind ?? kindOf(oneLine(error.message, MESSAGE_WIDTH), error.status);
  const resetsAt = kind === 'usage-limit' ? (error.resetsAt ?? resetTime(message, now)) : undefined;
  if (resetsAt) return { kind, message, resetsAt, ...(OF_ONE_MODEL.test(message) && { ofOneModel: true }) };
  if (kind !== 'usage-limit' && REFUSED_MODEL.test(message) && !OUTAGE.test(message))
    return { kind, message, refusedModel: true };
  return { kind, message, ...(isPassing(kind, error) && { passing: true }) };
}

function isPassing(kind: AgentFailure['kind'], { message, status }: StatedError): boolean {
  const said = oneLine(message, MESSAGE_WIDTH);
  if (kind === 'usage-limit') return (status === 429 || THROTTLED.test(said)) && !UNPAID.test(said);
  return kind === 'failed' && (status ? status >= 500 || status === 408 : OUTAGE.test(said));
}

/** CLIs pass on a server's refusal as it came: a sentence inside JSON. */
function withoutJson(message: string): string {
  const [start, end] = [message.indexOf('{'), message.lastIndexOf('}') + 1];
  const body = fieldsOf(parseJson(message.slice(start, end)));
  const said = stringOf(body.detail ?? fieldsOf(body.error).message ?? body.message ?? body.error);
  return said ? message.slice(0, start) + withoutJson(said) + message.slice(end) : message;
}

export function kindOf(message: string, status?: number): AgentFailure['kind'] {
  if (status === 429 || status === 402) return 'usage-limit';
  if (status === 401) return 'auth';
  if (LIMIT.test(message)) return 'usage-limit';
  return AUTH.test(message) ? 'auth' : 'failed';
}

/** Why a process ended when its stream stated no error, judging by its exit and its plain-text `complaints`. */
export function failureOfExit(
  exit: ProcessExit,
  complaints: string[],
  { finalText, stream, sessionId }: AgentResult,
  now: Date,
): AgentFailure | undefined {
  const clean = exit.code === 0;
  // A CLI that answered got past whatever it complained about on the way.
  if (clean && finalText && stream !== 'cut') return undefined;

  const started = sessionId !== undefined || finalText !== '' || stream !== 'cut';
  const badFlag = started ? undefined : complaints.find((line) => BAD_FLAG.test(line));
  if (badFlag) return failureOf({ kind: 'launch', message: badFlag }, now);

  const telling = complaints.findLast((line) => kindOf(line) !== 'failed' && !line.startsWith('-'));
  if (telling) {
    const first = complaints.find((line) => kindOf(line) === kindOf(telling)) ?? telling;
    return failureOf({ kind: kindOf(first), message: complaints.slice(complaints.indexOf(first)).join(' ') }, now);
  }
  if (clean) return undefined;

  const ending =
    exit.code === undefined ? `was ended by ${exit.signal ?? 'a signal'}` : `exited with code ${exit.code}`;
  const refused = !started && exit.code !== undefined;
  const said = (refused ? complaints : complaints.slice(-3)).join(' ');
  const message = said ? `The CLI ${ending}: ${said}` : `The CLI ${ending} and gave no reason.`;
  return failureOf({ kind: refused ? 'launch' : 'failed', message }, now);
}
