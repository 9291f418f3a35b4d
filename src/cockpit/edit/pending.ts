import { posix } from 'node:path';
import { requireEncodable } from '../../files/decode';
import { isUnder } from '../../files/paths';
import type { Cockpit, CockpitLocation } from '../base/model';
import { stateFolders } from '../base/names';
import type { StateChange } from '../check/finding';
import { readCockpit } from '../read/cockpit';
import type { ReadCache } from '../read/files';
import { diskSource, type Source } from '../read/source';
import { missingBiomeSettings } from './biome-settings';
import { createFile, type Edit, type FileEdit, naming, openFile, requireNoConflict } from './edit';
import { markedForPrettier } from './prettier-marks';
import { stateRewrite } from './state-json';

/** An edit that is built in steps. Each step reads the cockpit as the steps before it have left it. */
export class PendingEdit {
  private readonly files: Map<string, FileEdit>;
  private readonly cache: ReadCache = new Map();
  private folders: string[] = [];

  constructor(
    readonly location: CockpitLocation,
    files: FileEdit[] = [],
  ) {
    this.files = new Map(files.map((change) => [change.file, change]));
  }

  /** Empty for a file that does not exist. */
  text(file: string): string {
    return this.open(file).after;
  }

  /** Takes the place of whatever the file holds, conflict markers included. */
  write(file: string, after: string): void {
    const change = this.open(file);
    requireEncodable({ text: after, encoding: change.encoding }, file);
    this.files.set(change.file, { ...change, after, removed: undefined });
  }

  change(file: string, rewrite: (text: string) => string): void {
    const text = this.text(file);
    requireNoConflict(text, file);
    const after = naming(file, () => rewrite(text));
    if (after !== text) this.write(file, after);
  }

  async changeState(cockpit: Cockpit, changes: StateChange[]): Promise<void> {
    this.change(cockpit.state.file, await stateRewrite(cockpit, changes));
  }

  create(file: string, text: string): void {
    const change = createFile(this.location.root, file, text);
    this.files.set(change.file, change);
  }

  rename(from: string, to: string): void {
    const change = this.open(from);
    const made = createFile(this.location.root, to, change.after);
    this.files.set(made.file, { ...made, encoding: change.encoding });
    this.files.set(change.file, { ...change, after: '', removed: true });
  }

  async read(): Promise<Cockpit> {
    const cockpit = await readCockpit(this.location, { source: this.source(), cache: this.cache });
    this.folders = stateFolders(cockpit);
    return cockpit;
  }

  edit(title: string): Edit {
    const files = [...this.files.values()].filter(
      ({ before, after, removed }) => before !== (removed ? undefined : after),
    );
    const { root } = this.location;
    const marked = (change: FileEdit) =>
      change.removed ? change : { ...change, after: markedForPrettier(root, change.file, change.before, change.after) };
    const written = this.folders.filter((folder) => files.some(({ file }) => isUnder([folder], file)));
    return { title, root, files: [...files.map(marked), ...missingBiomeSettings(root, written)] };
  }

  private open(file: string): FileEdit {
    const onDisk = openFile(this.location.root, file);
    return this.files.get(onDisk.file) ?? onDisk;
  }

  private source(): Source {
    const disk = diskSource(this.location.root);
    const files = new Map(this.files);
    const made = [...files.values()].filter(({ before, removed }) => before === undefined && !removed);
    const madeIn = (folder: string) => made.filter(({ file }) => posix.dirname(file) === folder);
    return {
      ...disk,
      kind: (path) => {
        if (files.has(path)) return files.get(path)?.removed ? undefined : 'file';
        return madeIn(path).length > 0 ? 'folder' : disk.kind(path);
      },
      list: (path) => {
        const kept = disk.list(path)?.filter(({ name }) => !files.get(`${path}/${name}`)?.removed);
        const added = madeIn(path).map(({ file }) => ({ name: posix.basename(file), folder: false }));
        return added.length > 0 ? [...(kept ?? []), ...added] : kept;
      },
      read: (path) => (files.get(path)?.removed ? undefined : (files.get(path)?.after ?? disk.read(path))),
      stamp: (path) => (files.has(path) ? undefined : disk.stamp(path)),
    };
  }
}
