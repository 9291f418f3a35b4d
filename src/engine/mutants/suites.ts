// The tests that a mutant is run against: first those that are likely to notice it, and then the whole gate.

import { statSync } from 'node:fs';
import { delimiter, join, posix } from 'node:path';
import type { Narrowed, Piece, ProjectFiles } from '../../evidence/experiments/narrow';
import { narrowed, piecesOf } from '../../evidence/experiments/narrow';
import { isLint, isTestGate } from '../../evidence/experiments/test-gates';
import { savedText } from '../../history/code-now';
import { INSTALL_SCRIPTS, scriptsOf } from '../../model/scripts';
import { simpleCommands } from '../../model/shell';
import { stringOf } from '../../model/unknown';
import { findSandbox } from '../../sandbox/find';
import { hasOtherScripts, scriptsOfInstall } from '../../workspace/installs';
import { noteOf } from '../../workspace/workspace';
import type { Execution } from '../agent/execution';
import { runCommand } from '../agent/shell-command';
import { scriptText } from '../plan/gate-scripts';
import { outputOf } from '../workspace/kept-counts';
import type { TestRuns } from '../workspace/test-runs';
import { within } from '../workspace/use';
import type { Ran } from './warm-vitest';
import { WarmVitest } from './warm-vitest';

export interface Suite {
  run(seconds: number): Promise<Ran>;
  /** It is a known runner and no more, so a failure is no lint's. */
  isBare: boolean;
  /** How it went on the unbroken code. */
  control?: { seconds: number; ran?: number };
}

export class Suites {
  private readonly known = new Map<string, Suite>();
  private readonly warm = new Map<string, WarmVitest>();
  private readonly folder: string;
  private readonly files: ProjectFiles;
  /** The gates that test, with those before them that build. */
  private readonly gates: Piece[];
  private readonly pieces: Piece[];

  constructor(
    private readonly runs: TestRuns,
    private readonly changed: () => string[],
  ) {
    const { checkout, site } = runs.scratch.workspace;
    this.folder = checkout;
    this.files = {
      read: (path) => savedText(checkout, path),
      isFolder: (path) => statSync(join(checkout, path), { throwIfNoEntry: false })?.isDirectory() ?? false,
    };
    this.gates = [...this.buildsOfInstall(), ...runs.withBuilds.map((line) => ({ line, folder: site.folder }))];
    const pieces = this.gates.flatMap((gate) => piecesOf(gate, this.files));
    this.pieces = pieces.slice(0, pieces.findLastIndex((piece) => this.isTest(piece)) + 1);
  }

  /** The gates as the user wrote them. */
  get asWritten(): Suite {
    return this.of(this.gates);
  }

  /** The same without their lints, which would refuse many a mutant that no test notices. */
  get withoutLints(): Suite | undefined {
    const scripts = this.gates.map(({ line, folder }) => `${line}\n${scriptText(join(this.folder, folder), line)}`);
    const hasLint = scripts.some((text) => simpleCommands(text).some((command) => isLint(command.text)));
    return hasLint && this.pieces.length > 0 ? this.of(this.pieces) : undefined;
  }

  /** The quickest come first. */
  narrowFor(source: string, tests: string[]): Suite[] {
    const isPlain = (piece: Piece) => !this.isTest(piece);
    const own = this.inPackageOf(source);
    return [this.pieces, own].flatMap((pieces) =>
      pieces.flatMap((piece, at) => {
        const narrow = this.isTest(piece) ? narrowed(piece, source, tests, this.files) : undefined;
        if (!narrow) return [];
        const before = pieces.slice(0, at).filter(isPlain);
        const cold = this.of([...before, narrow], true);
        return narrow.vitest && before.length === 0 ? [this.warmOf(narrow, narrow.vitest), cold] : [cold];
      }),
    );
  }

  /** The end of any command ends all the run's processes, so a warm runner cannot wait beside another. */
  async close(except?: WarmVitest): Promise<void> {
    for (const each of this.warm.values()) if (each !== except) await each.close();
  }

  /** The tests may load what the install has built of the code, so that is built again from each mutant. */
  private buildsOfInstall(): Piece[] {
    const { workspace } = this.runs.scratch;
    const installs = noteOf(workspace).builtFrom ? (workspace.site.installs ?? []) : [];
    return installs
      .filter((each) => scriptsOfInstall(workspace.checkout, each) && !hasOtherScripts(workspace.checkout, each))
      .flatMap(({ folder }) => {
        const scripts = scriptsOf(this.files.read(posix.join(folder, 'package.json')) ?? '');
        return INSTALL_SCRIPTS.flatMap((name) => stringOf(scripts[name]) ?? []).map((line) => ({ line, folder }));
      });
  }

  /** A monorepo's gate names no runner, and the package's own script does. */
  private inPackageOf(source: string): Piece[] {
    for (let folder = posix.dirname(source); folder !== '.'; folder = posix.dirname(folder))
      if (this.files.read(`${folder}/package.json`) && findSandbox(this.runs.execution.env).kind !== 'none')
        return piecesOf({ line: 'npm test', folder }, this.files);
    return [];
  }

  private isTest({ line, folder }: Piece): boolean {
    return this.runs.commands.includes(line) || isTestGate(line, scriptText(join(this.folder, folder), line));
  }

  private once(key: unknown, make: () => Suite): Suite {
    const suite = this.known.get(JSON.stringify(key)) ?? make();
    this.known.set(JSON.stringify(key), suite);
    return suite;
  }

  private of(pieces: Piece[], isBare = false): Suite {
    const run = async (timeoutSeconds: number): Promise<Ran> => {
      await this.close();
      const deadline = Date.now() + timeoutSeconds * 1000;
      let output = '';
      for (const piece of pieces) {
        const [cwd, isTest] = [join(this.folder, piece.folder), this.isTest(piece)];
        const task = { line: piece.line, cwd, timeoutSeconds: (deadline - Date.now()) / 1000, logName: 'mutant.log' };
        const { result, logPath } = await runCommand(this.placeFor(piece), this.runs.id, task);
        if (isTest) output += outputOf(logPath);
        if (result === 'passed') continue;
        return {
          result: !isTest || result === 'not-run' ? 'not-run' : Date.now() >= deadline ? 'hung' : result,
          output,
        };
      }
      return { result: 'passed', output };
    };
    return this.once([pieces, isBare], () => ({ run, isBare }));
  }

  private warmOf(piece: Piece, { tests, ...command }: NonNullable<Narrowed['vitest']>): Suite {
    const key = JSON.stringify([piece.folder, command]);
    const task = { ...command, cwd: join(this.folder, piece.folder), timeoutSeconds: 24 * 3600 };
    const vitest = this.warm.get(key) ?? new WarmVitest(this.placeFor(piece), this.runs.id, task);
    this.warm.set(key, vitest);
    const run = async (seconds: number) => {
      await this.close(vitest);
      return vitest.run(tests, this.changed(), seconds);
    };
    return this.once([key, tests], () => ({ run, isBare: true }));
  }

  /** A package script finds its programs in node_modules. Python would take a mutant's compiled file for the next one's. */
  private placeFor({ folder }: Piece): Execution {
    const { execution, scratch } = this.runs;
    const parts = folder.split('/');
    const folders = [...parts.map((_, at) => parts.slice(0, parts.length - at)), []];
    const programs = folders.map((each) => join(this.folder, ...each, 'node_modules', '.bin'));
    const PATH = [...new Set(programs), execution.env.PATH].join(delimiter);
    return within({ ...execution, env: { ...execution.env, PATH, PYTHONDONTWRITEBYTECODE: '1' } }, scratch.workspace);
  }
}
