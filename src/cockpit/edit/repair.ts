import type { Cockpit } from '../base/model';
import type { Repair } from '../check/finding';
import { jsonReader } from '../read/json';
import { parseRoadmap } from '../read/roadmap';
import { changeFile, type Edit, type FileEdit } from './edit';
import { setFields } from './fields';
import { keepingWords } from './kept-words';
import { setUpdated } from './now-page';
import { addRow, dropRows } from './roadmap-page';
import { changeState } from './state-json';
import { syncCockpit } from './sync';

/** The edit that carries out a finding's mechanical fix, on the file as it is now. */
export async function repairEdit(cockpit: Cockpit, repair: Repair): Promise<Edit> {
  return { title: repair.title, root: cockpit.root, files: await repaired(cockpit, repair) };
}

/** Adds a postponed item to the roadmap's backlog, unless it is there already. */
export function deferEdit(cockpit: Cockpit, item: string): Edit {
  const { root, roadmap } = cockpit;
  const row = { cells: { title: item }, item, heading: 'Backlog' };
  const add = (text: string) => {
    const added = addRow(text, 'backlog', row);
    const known = new Set(parseRoadmap(text, roadmap.file).backlog.map((each) => each.text));
    return parseRoadmap(added, roadmap.file).backlog.every((each) => known.has(each.text)) ? text : added;
  };
  return { title: 'Add to the backlog', root, files: changeFile(root, roadmap.file, keepingWords(cockpit, add)) };
}

async function repaired(cockpit: Cockpit, repair: Repair): Promise<FileEdit[]> {
  const change = (rewrite: (text: string) => string) => changeFile(cockpit.root, repair.file, rewrite);
  const changePage = (rewrite: (text: string) => string) => change(keepingWords(cockpit, rewrite));
  switch (repair.kind) {
    case 'state':
      return changeState(cockpit, repair.changes);
    case 'sync':
      return (await syncCockpit(cockpit)).edit.files;
    case 'field':
      return change((text) => setFields(text, { [repair.key]: repair.value }));
    case 'updated':
      return changePage((text) => setUpdated(text, repair.day));
    case 'drop-row':
      return changePage((text) =>
        dropRows(text, 'next', (row) => row.line === repair.line && row.text === repair.text),
      );
    case 'trailing-comma': {
      const readJson = await jsonReader();
      return change((text) => {
        const { fault } = readJson(text);
        return fault?.trailingComma ? text.slice(0, fault.offset) + text.slice(fault.offset + 1) : text;
      });
    }
  }
}
