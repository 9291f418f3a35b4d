import { isUnder } from '../../files/paths';
import { git, splitNul } from '../../git/git';
import { CockpitError } from '../../model/errors';

const SECRET =
  /(?:^|\/)(?:\.env(?:\.[^/]+)?|[^/]+\.(?:env|pem|key|p12|pfx|jks|keystore|tfstate)|id_(?:rsa|dsa|ecdsa|ed25519)|\.(?:netrc|pgpass|pypirc)|(?:credentials|secrets?|service-account[^/]*)\.(?:json|ya?ml|toml))$/i;
const SAMPLE = /[.-](?:example|sample|template|dist|defaults)\b[^/]*$/i;

/** Untracked files whose names say that they hold a secret. Staging one says that it is meant to be committed. */
export async function likelySecrets(root: string, uncommitted: string[]): Promise<string[]> {
  const named = uncommitted.filter((file) => SECRET.test(file) && !SAMPLE.test(file));
  if (named.length === 0) return [];
  return splitNul(await git(root, ['--literal-pathspecs', 'ls-files', '-z', '--others', '--', ...named]));
}

/** A path that matches nothing is refused: after a slip, the file that was meant would be committed. */
export function filesToLeave(uncommitted: string[], paths: string[]): string[] {
  return paths.flatMap((path) => {
    const files = uncommitted.filter((file) => path === '' || isUnder([path], file));
    if (files.length > 0) return files;
    throw new CockpitError('usage', `${path} holds no uncommitted work, so it cannot be left out. Check the path.`);
  });
}
