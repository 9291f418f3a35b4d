import { basename } from 'node:path';
import type { Cockpit, CockpitLocation, Item, Link, Log, Prompt, Roadmap, Row, State } from '../base/model';
import { isFiller, phaseKey, stemOf } from '../base/names';
import { listMarkdown, parseFile, type ReadCache, type Reading, rereadFile } from './files';
import { type Linker, linker } from './links';
import { readMigrations } from './migrations';
import { parseNow } from './now';
import { parsePromptBody } from './prompt-body';
import { parseLog, parsePrompt, splitNames } from './records';
import { parseRoadmap } from './roadmap';
import { diskSource, type Source } from './source';
import { readState } from './state';

export interface ReadOptions {
  cache?: ReadCache | undefined;
  source?: Source | undefined;
  /** Called before the prompts and logs are read, so that git can work meanwhile. */
  onState?: (state: State) => void;
}

const PAGES = { 'architecture.md': 'Architecture', 'carte.md': 'Map' };
const EXTRAS = ['facts.json', 'schedule.json'];

/** Starts no process, and throws for nothing in the files: what is wrong with them is in `problems`. */
export async function readCockpit({ root, folder }: CockpitLocation, options: ReadOptions = {}): Promise<Cockpit> {
  const source = options.source ?? diskSource(root);
  const reading: Reading = { root, source, cache: options.cache, problems: [], missing: [] };
  const state = await readState(reading, folder);
  options.onState?.(state);

  const [nowFile, roadmapFile] = [`${folder}/now.md`, `${folder}/roadmap.md`];
  const promptFiles = listMarkdown(reading, state.sessionsDir);
  const logFiles = listMarkdown(reading, state.logsDir);
  await source.fetch([nowFile, roadmapFile, ...promptFiles, ...logFiles]);
  const toPrompt = linker(reading, state.sessionsDir, promptFiles);
  const toLog = linker(reading, state.logsDir, logFiles);

  const nextFile = state.nextPrompt && !isFiller(state.nextPrompt.text) ? toPrompt(state.nextPrompt).target : undefined;
  const prompts = await readPrompts(
    reading,
    new Set([...promptFiles, ...(nextFile ? [nextFile] : [])]),
    toPrompt,
    toLog,
  );
  const logs = readLogs(reading, logFiles, state);
  const next = prompts.find(({ file }) => file === nextFile);
  const lastFile = state.lastSessionId && toLog(state.lastSessionId).target;
  const last = logs.find(({ file }) => file === lastFile);
  const nextText = next ? rereadFile(reading, next.file) : '';
  const exists = (name: string) => source.kind(`${folder}/${name}`) !== undefined;
  const now = parseFile(reading, nowFile, parseNow) ?? parseNow('', nowFile);
  const roadmap = parseFile(reading, roadmapFile, parseRoadmap) ?? parseRoadmap('', roadmapFile);
  const migrations = readMigrations(reading, state);
  reportVanished(reading, [...promptFiles, ...logFiles]);

  return {
    root,
    folder,
    name: basename(root),
    state,
    now,
    roadmap: linkRoadmap(roadmap, toPrompt, toLog),
    prompts,
    logs,
    nextSlice: next && {
      ...next,
      text: nextText,
      // The check has no use for it, and would pay for every pattern that knows a heading.
      get goal() {
        return parsePromptBody(nextText).sections.goal?.text ?? '';
      },
    },
    lastLog: last && { ...last, text: rereadFile(reading, last.file) },
    shipped: shippedWithLogs(state, prompts, logs),
    pages: Object.entries(PAGES).flatMap(([name, text]) =>
      exists(name) ? [{ file: `${folder}/${name}`, line: 1, text }] : [],
    ),
    migrations,
    missing: reading.missing,
    extras: EXTRAS.filter(exists).map((name) => `${folder}/${name}`),
    problems: reading.problems,
  };
}

/** A parent outside the prompt folder joins the set while it is being walked. */
async function readPrompts(reading: Reading, files: Set<string>, toPrompt: Linker, toLog: Linker): Promise<Prompt[]> {
  const prompts: Prompt[] = [];
  for (let batch = [...files], read = 0; batch.length > 0; batch = [...files].slice(read)) {
    read = files.size;
    await reading.source.fetch(batch);
    for (const file of batch) {
      const prompt = parseFile(reading, file, parsePrompt);
      if (!prompt) continue;
      const parent = prompt.parent && toPrompt(prompt.parent);
      if (parent?.target) files.add(parent.target);
      prompts.push({ ...prompt, parent, logs: prompt.logs.flatMap((log) => linkLogs(log, toLog)) });
    }
  }
  return prompts;
}

/** A quoted value with a comma is one log if there is such a log, and several otherwise. */
function linkLogs(item: Item, toLog: Linker): Link | Link[] {
  const whole = toLog(item);
  return whole.target ? whole : splitNames(item.text).map((text) => toLog({ ...item, text }));
}

/** Likewise, it is one phase if state.json has such a phase. */
function readLogs(reading: Reading, files: string[], { shipped, queued, backlog }: State): Log[] {
  let known: Set<string> | undefined;
  const phasesIn = (text: string) => {
    known ??= new Set([...shipped, ...queued, ...backlog].map((phase) => phase.text));
    return known.has(text) ? text : splitNames(text);
  };
  return files
    .map((file) => parseFile(reading, file, parseLog))
    .filter((log) => log !== undefined)
    .map((log) =>
      log.phases.some((text) => text.includes(',')) ? { ...log, phases: log.phases.flatMap(phasesIn) } : log,
    );
}

function reportVanished({ missing, problems }: Reading, listed: string[]): void {
  if (missing.length === 0) return;
  const gone = new Set(missing);
  for (const file of listed.filter((each) => gone.has(each))) {
    const message = `${file} is a broken link, or vanished while it was being read.`;
    problems.push({ kind: 'unreadable', file, line: 1, message, fix: 'Restore or remove it, then check again.' });
  }
}

function linkRoadmap(roadmap: Roadmap, toPrompt: Linker, toLog: Linker): Roadmap {
  const link = (rows: Row[]) =>
    rows.map((row) => {
      const prompt = row.prompt && toPrompt(row.prompt);
      return prompt ? { ...row, prompt: prompt.target ? prompt : toLog(prompt) } : row;
    });
  const { next, inFlight, blocked, queue, backlog, shipped } = roadmap;
  return {
    ...roadmap,
    next: link(next),
    inFlight: link(inFlight),
    blocked: link(blocked),
    queue: link(queue),
    backlog: link(backlog),
    shipped: link(shipped),
  };
}

/** A phase's logs are those that declare it, or else those of the prompt named like it. */
function shippedWithLogs(state: State, prompts: Prompt[], logs: Log[]): Cockpit['shipped'] {
  const declared = new Map<string, string[]>();
  for (const { file, phases } of logs) {
    for (const phase of phases) if (!declared.get(phase)?.push(file)) declared.set(phase, [file]);
  }
  let byKey: Map<string, Prompt> | undefined;
  const viaPrompt = (phase: string) => {
    byKey ??= new Map(prompts.map((prompt) => [phaseKey(stemOf(prompt.file)), prompt]));
    return byKey.get(phaseKey(phase))?.logs.flatMap(({ target }) => target ?? []) ?? [];
  };
  return state.shipped.map(({ file, line, text }) => ({
    file,
    line,
    text,
    logs: declared.get(text) ?? viaPrompt(text),
  }));
}
