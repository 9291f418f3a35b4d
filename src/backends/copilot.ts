import { pathInside } from '../files/paths';
import { CockpitError } from '../model/errors';
import { fieldsOf, numberOf, stringOf, stringsOf } from '../model/unknown';
import type { Backend, Launch, LaunchRequest, OwnSettings, Place, StreamReader } from './backend';
import {
  BUBBLEWRAP,
  exchangeFile,
  forbiddenCommands,
  homeOf,
  isConfined,
  option,
  ownFile,
  pathsOn,
  wholeBrief,
} from './launch';
import { denier, pathRules } from './path-rules';
import { captures, jsonLinesReader, remark, say, session } from './reader';
import { CLAUDE_PLACES, type CodePlaces, isTrustedIn, refuseRepositoryCode } from './repository-code';
import type { Layer } from './settings-files';
import { checkoutsOf, lastText, lastValue, layersIn, valueAt } from './settings-files';
import { type ToolNames, toolEnd, toolStart } from './tools';

export const copilot: Backend = {
  id: 'copilot',
  name: 'Copilot',
  description: 'GitHub Copilot CLI',
  aliases: {},
  defaults: {},
  markers: ['COPILOT_CLI'],
  exported: ['COPILOT_CLI', 'COPILOT_AGENT_SESSION_ID'],
  trailer: /^copilot\b/i,
  program: 'copilot',
  interactive: ['--interactive'],
  install: 'npm install -g @github/copilot',
  login: 'copilot login',
  readOnly: "Copilot's rules refuse most writes but not all, so we check afterwards that the project has not changed.",
  versions: { tested: '1.0.102' },
  settings,
  launch,
  reader,
  async probe(ask) {
    const { stdout } = await ask(['help', 'config']);
    const listed = /`model`:.*\n((?: +- .*\n)+)/.exec(stdout)?.[1] ?? '';
    return { login: 'unknown', models: captures(listed, /"(.+)"/g) };
  },
};

const DELEGATING = ['task', 'read_agent', 'write_agent', 'list_agents'];

const RUN_WHEN_TRUSTED: CodePlaces = {
  ...CLAUDE_PLACES,
  '.github/hooks': 'folder',
  '.github/extensions': 'folder',
  '.github/mcp.json': /"(?:command|url)"/,
  '.github/copilot/settings.json': /"hooks"/,
};

const SLIRP = { program: 'slirp4netns', install: 'install the slirp4netns package, as in apt install slirp4netns' };

function ownLayers(place: Place): Layer[] {
  return layersIn(...['config.json', 'settings.json'].map((name) => ownFile(place, 'COPILOT_HOME', '.copilot', name)));
}

/** Its only lasting rules about files are in its sandbox, which our flags leave as it is. */
function sandboxPaths(layers: Layer[], list: string): { layer: Layer; path: string }[] {
  return (lastValue(layers, 'sandbox.enabled') === true ? layers : []).flatMap((layer) =>
    stringsOf(valueAt(layer.fields, `sandbox.userPolicy.filesystem.${list}`)).map((path) => ({ layer, path })),
  );
}

function settings(place: Place): OwnSettings {
  const layers = ownLayers(place);
  return {
    model: place.env.COPILOT_MODEL || lastText(layers, 'model'),
    effort: lastText(layers, 'effortLevel'),
    deniedBy: denier(
      place,
      sandboxPaths(layers, 'deniedPaths').flatMap(({ layer, path }) => pathRules(place, layer, path)),
    ),
    needs: lastValue(layers, 'sandbox.enabled') === true && place.platform === 'linux' ? [BUBBLEWRAP, SLIRP] : [],
  };
}

/** No flag adds a path to its sandbox, so a rule that names one checkout cannot be extended to another. */
function requireRulesHere(request: LaunchRequest): void {
  const { join, isAbsolute } = pathsOn(request.platform);
  for (const list of ['deniedPaths', ...(request.writes ? ['readonlyPaths'] : [])]) {
    const listed = sandboxPaths(ownLayers(request), list).map(({ layer, path }) => ({
      layer,
      path: path.replace(/^~(?=[\\/])/, () => homeOf(request)),
    }));
    const covers = (path: string) => listed.some((other) => pathInside(other.path, path) !== undefined);
    for (const { layer, path } of listed.filter((each) => isAbsolute(each.path))) {
      const inside =
        pathInside(request.project, path) ??
        checkoutsOf(request)
          .map((checkout) => pathInside(checkout, path))
          .find(Boolean);
      if (!inside || covers(join(request.project, inside))) continue;
      throw new CockpitError(
        'refused',
        `Copilot's sandbox protects ${path}, but not its copy in ${request.project}. Add the copy's path to ${list} in ${layer.file}, or choose another backend.`,
      );
    }
  }
}

function launch(request: LaunchRequest): Launch {
  requireRulesHere(request);
  if (isTrustedIn(ownFile(request, 'COPILOT_HOME', '.copilot', 'config.json'), request)) {
    refuseRepositoryCode('Copilot', request, RUN_WHEN_TRUSTED);
  }
  const report = `--allow-tool=write(${exchangeFile(request, 'report.md')})`;
  return {
    args: [
      // With `-p`, standard input would be dropped.
      ...['--output-format', 'json', '--no-ask-user', '--no-auto-update', '--disable-builtin-mcps'],
      ...['--add-dir', request.exchange, isConfined(request) ? report : '--allow-all-tools'],
      ...forbiddenCommands(request).map((command) => `--deny-tool=shell(${command})`),
      `--excluded-tools=${[...DELEGATING, ...(request.web ? [] : TOOLS.web)].join(',')}`,
      ...(request.web || request.network ? ['--allow-all-urls'] : []),
      ...request.images.flatMap((image) => ['--attachment', image]),
      ...option('--model', request.model),
      ...option('--reasoning-effort', request.effort),
      // `--session-id` would quietly start afresh when the session is lost.
      request.resume ? `--resume=${request.resume}` : `--session-id=${request.newSessionId}`,
    ],
    // The variable approves every tool, and trusts the repository's configuration.
    env: { COPILOT_ALLOW_ALL: undefined },
    stdin: wholeBrief,
    files: {},
    // `git diff --output=FILE` passes its filter.
    confinement: 'none',
    writesReport: true,
    sessionId: request.resume ?? request.newSessionId,
  };
}

const TOOLS = {
  read: ['view'],
  search: ['grep', 'rg', 'glob'],
  run: ['bash', 'powershell'],
  write: ['create', 'edit', 'apply_patch'],
  web: ['web_fetch', 'web_search'],
} satisfies ToolNames;

function reader(): StreamReader {
  return jsonLinesReader({
    isLast: ({ type }) => type === 'result',
    event(event, transcript) {
      const data = fieldsOf(event.data);
      switch (event.type) {
        case 'assistant.message':
          return say(transcript, data.content);
        case 'tool.execution_start':
          return [toolStart(TOOLS, data.toolCallId, data.toolName, data.arguments)];
        case 'tool.execution_complete':
          return [
            toolEnd(
              data.toolCallId,
              data.success === true && !fieldsOf(data.shellExecution).exitCode,
              fieldsOf(data.result).content,
            ),
          ];
        case 'model.call_failure':
          return remark('retry', `The model call failed (${numberOf(data.statusCode) ?? 'no answer'})`);
        case 'session.error':
          transcript.error = {
            message: stringOf(data.message) ?? '',
            status: numberOf(data.statusCode),
            kind: data.errorType === 'rate_limit' || data.errorType === 'quota' ? 'usage-limit' : undefined,
          };
          return [];
        case 'result':
          if (event.exitCode === 0) transcript.stream = 'complete';
          return session(transcript, event.sessionId);
        default:
          return [];
      }
    },
  });
}
