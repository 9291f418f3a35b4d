import { dirname, join, resolve } from 'node:path';
import { readText } from '../files/read';
import type { CriticalRule } from '../model/critical-rule';
import { fencedLines, splitLines } from '../model/lines';

type Source = Pick<CriticalRule, 'file' | 'layer'>;

const OPENING = /^(?:[-*+] +|\d+[.)] +)?<critical-rule\s[^>]*>/i;
const ID = /\sid\s*=\s*(?:["“]([^"”]+)["”]|'([^']+)'|([^\s>"']+))/i;
const CLOSING = '</critical-rule>';

/**
 * The rules in force, farthest layer first; for one id the nearest definition wins.
 * A file that exists and cannot be read is a CockpitError that names it, since its rules would otherwise go missing.
 */
export function readCriticalRules(projectRoot: string, home: string): CriticalRule[] {
  const byId = new Map<string, CriticalRule>();
  for (const source of ruleSources(resolve(projectRoot), resolve(home))) {
    for (const rule of rulesIn(readText(source.file)?.text ?? '', source)) {
      byId.delete(rule.id);
      byId.set(rule.id, rule);
    }
  }
  return [...byId.values()];
}

function ruleSources(projectRoot: string, home: string): Source[] {
  const userFile = join(home, '.claude', 'CLAUDE.md');
  const sources: Source[] = [];
  for (let folder = projectRoot; ; folder = dirname(folder)) {
    const layer = folder === projectRoot ? 'project' : 'parent';
    const files = ['AGENTS.md', join('.claude', 'CLAUDE.md'), 'CLAUDE.md'].map((name) => join(folder, name));
    sources.unshift(...files.filter((file) => file !== userFile).map((file): Source => ({ file, layer })));
    if (folder === dirname(folder)) return [{ file: userFile, layer: 'user' }, ...sources];
  }
}

/** A tag that is quoted, fenced or never closed cites a rule and defines none. */
function rulesIn(text: string, source: Source): CriticalRule[] {
  const lines = splitLines(text);
  const fenced = fencedLines(lines);
  const rules: CriticalRule[] = [];
  let open: { id: string; line: number; indent: number; body: string[] } | undefined;
  lines.forEach((line, at) => {
    const tag = fenced[at] ? undefined : OPENING.exec(line.trim())?.[0];
    const id = tag && ID.exec(tag)?.slice(1).find(Boolean)?.trim();
    if (id) open = { id, line: at + 1, indent: line.indexOf('<'), body: [] };
    if (!open) return;
    const indent = id ? open.indent + tag.length - tag.indexOf('<') : Math.min(open.indent, line.search(/\S|$/));
    const content = line.slice(indent).trimEnd();
    const closes = !fenced[at] && content.toLowerCase().endsWith(CLOSING);
    open.body.push(closes ? content.slice(0, -CLOSING.length) : content);
    if (!closes) return;
    rules.push({ id: open.id, text: open.body.join('\n').trim(), ...source, line: open.line });
    open = undefined;
  });
  return rules;
}
