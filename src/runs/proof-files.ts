import * as v from 'valibot';
import { requireStored, writeJson } from '../files/json';
import type { StoredFile } from '../git/tree-files';
import type { Infer } from '../model/schema';
import { optionalFlag, text, texts } from '../model/schema';
import { INSTALLING } from '../model/site';
import type { RunStore } from './store';

const FILE = v.optional(
  v.object({
    mode: text,
    bytes: v.pipe(
      text,
      v.transform((base64): Buffer => Buffer.from(base64, 'base64')),
    ),
  }),
);

/** All that is needed to run a proof again, or to apply it. */
const PROOF_FILES = v.object({
  command: text,
  /** The gates that build what it loads. */
  builds: texts,
  /** The gates, and the folder that they run in. Any other command runs at the top. */
  gates: v.optional(v.object({ commands: texts, folder: text })),
  timeoutSeconds: v.number(),
  network: optionalFlag,
  install: v.optional(INSTALLING),
  /** Each file as it was reviewed, with the test alone, and with the fix too. One file may hold both. */
  files: v.array(v.object({ path: text, reviewed: FILE, tested: FILE, fixed: FILE })),
});
export type ProofFiles = Infer<typeof PROOF_FILES>;
export type ProofFile = ProofFiles['files'][number];

export function writeProofFiles(store: RunStore, run: string, { files, ...rest }: ProofFiles): void {
  const stored = (file?: StoredFile) => file && { mode: file.mode, bytes: file.bytes.toString('base64') };
  writeJson(store.path(run, 'proof.json'), {
    ...rest,
    files: files.map(({ path, reviewed, tested, fixed }) => ({
      path,
      reviewed: stored(reviewed),
      tested: stored(tested),
      fixed: stored(fixed),
    })),
  });
}

export function readProofFiles(store: RunStore, run: string): ProofFiles {
  return requireStored(store.path(run, 'proof.json'), PROOF_FILES, 'Prove the finding again.');
}
