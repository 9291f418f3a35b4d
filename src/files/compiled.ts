import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import { writeAtomic } from './write';

const SEAL_BYTES = 32;

export interface Compiled<Exports> {
  exports: Exports;
  /** Stores what has been compiled so far for the next start, unless this one already had it. */
  keep(): void;
}

/** Loads one of our bundles with the code that V8 compiled last time. Parsing it afresh is most of a start-up. */
export function loadCompiled<Exports>(bundle: string, cacheFile: string): Compiled<Exports> {
  const { size, mtimeMs } = statSync(bundle);
  // V8 refuses the code of another V8. It would run that of another source of the same length, or damaged code.
  const seal = (code: Buffer) => createHash('sha256').update(`${bundle} ${size} ${mtimeMs}`).update(code).digest();
  const cachedData = readCache(cacheFile, seal);
  const source = `(function (module, require, __dirname) {${readFileSync(bundle, 'utf8')}\n})`;
  const script = new Script(source, { filename: bundle, cachedData });
  const module = { exports: {} as Exports };
  script.runInThisContext()(module, createRequire(bundle), dirname(bundle));
  return {
    exports: module.exports,
    keep() {
      if (cachedData && !script.cachedDataRejected) return;
      try {
        const code = script.createCachedData();
        writeAtomic(cacheFile, Buffer.concat([seal(code), code]), 0o600);
      } catch {
        // The next start is then only slower.
      }
    },
  };
}

function readCache(cacheFile: string, seal: (code: Buffer) => Buffer): Buffer | undefined {
  try {
    const cache = readFileSync(cacheFile);
    const code = cache.subarray(SEAL_BYTES);
    return cache.subarray(0, SEAL_BYTES).equals(seal(code)) ? code : undefined;
  } catch {
    return undefined;
  }
}
