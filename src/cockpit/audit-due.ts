import { isDocsStyleOrCopy, isSource } from '../model/file-kinds';
import type { Subject } from '../model/subject';
import { someOf } from '../model/text';

const NEW_FILE_LINES = 50;
const MOST_SOURCE_FILES = 3;
const PIECE_BYTES = 32_768;
const MIGRATION = /(?:^|\/)(?:migrations?|migrate|drizzle|alembic)\/|\.sql$|(?:^|\/)schema\.(?:prisma|rb)$/i;
const FEATURE_FLAG = /\b(?:feature (?:flag|toggle|gate)s?|is feature enabled|launch ?darkly|unleash|use flags?)\b/;

// Whole words, so that an "author" is not about auth, nor an "invoice" about voice.
const SENSITIVE: Record<string, RegExp> = {
  auth: /\b(?:o?auth[nz2]?|authenticat\w*|(?:un)?authori[sz]\w*|log ?in|passwords?|jwt|csrf|sso)\b/,
  // What guards a user's identity need not say "auth".
  'secrets and cryptography':
    /\b(?:hmac|secrets?|credentials?|cookies?|(?:en|de)crypt\w*|[bs]crypt|argon2|pbkdf2|\w*cipher\w*|timing safe|(?:api|private|signing) keys?|(?:access|refresh|bearer|session) tokens?)\b/,
  billing: /\bbilling\b/,
  payments: /\b(?:payments?|payouts?|refunds?|stripe|paypal)\b/,
  voice: /\bvoice\b/,
  webhooks: /\bweb ?hooks?\b/,
  RBAC: /\b(?:rbac|acl|permissions?|(?:has|require) role)\b/,
  RAG: /\b(?:rag|embeddings?|vector store)\b/,
  'data integrity': /\b(?:integrity|transactions?|foreign key|cascade)\b/,
};

/** Why a change needs an audit. None means that it is skipped. */
export function whyAuditIsDue({ files, leftOut }: Pick<Subject, 'files' | 'leftOut'>, diff: string | Buffer): string[] {
  const paths = [...files, ...leftOut.filter(({ generated }) => !generated)]
    .map(({ path }) => path)
    .filter((path) => !isDocsStyleOrCopy(path));
  if (paths.length === 0) return [];
  const migrations = paths.filter((path) => MIGRATION.test(path));
  const large = files.filter(
    ({ path, status, added }) => status === 'added' && added >= NEW_FILE_LINES && isSource(path),
  );
  const sources = paths.filter(isSource);
  const mentioned = mentionedIn(paths, diff, [FEATURE_FLAG, ...Object.values(SENSITIVE)]);
  const topics = Object.entries(SENSITIVE).flatMap(([topic, words]) => (mentioned.has(words) ? topic : []));
  return [
    migrations.length > 0 && `a schema migration, ${someOf(migrations, 2)}`,
    large.length > 0 &&
      `a new source file of ${NEW_FILE_LINES} lines or more, ${someOf(
        large.map(({ path }) => path),
        2,
      )}`,
    sources.length > MOST_SOURCE_FILES && `${sources.length} source files`,
    mentioned.has(FEATURE_FLAG) && 'a feature flag',
    topics.length > 0 && `it touches ${topics.join(', ')}`,
  ].flatMap((reason) => reason || []);
}

/** Which of some patterns match the words of the paths, or of the changed lines of code. */
export function mentionedIn(paths: string[], diff: string | Buffer, patterns: RegExp[]): Set<RegExp> {
  const found = new Set<RegExp>();
  const search = (lines: string[]) => {
    const words = asWords(lines.join('\n'));
    for (const pattern of patterns) if (!found.has(pattern) && pattern.test(words)) found.add(pattern);
  };
  search(paths);
  const bytes = typeof diff === 'string' ? Buffer.from(diff) : diff;
  let inCode = false;
  // A piece at a time, since each step makes a copy.
  for (let start = 0; start < bytes.length; ) {
    const end = bytes.indexOf(10, start + PIECE_BYTES) + 1 || bytes.length;
    const lines: string[] = [];
    for (const line of bytes.toString('utf8', start, end).split('\n')) {
      if (line.startsWith('diff --git ')) inCode = !isDocsStyleOrCopy(line.replace(/"$/, ''));
      else if (inCode && /^[+-]/.test(line)) lines.push(line);
    }
    search(lines);
    start = end;
  }
  return found;
}

/** In lower case: `requireAuth` and `AUTH_URL` both hold "auth". */
function asWords(text: string): string {
  return text
    .replace(/([a-z\d])(?=[A-Z])|([A-Z])(?=[A-Z][a-z])/g, '$& ')
    .replace(/[^A-Za-z\d\n]+/g, ' ')
    .toLowerCase();
}
