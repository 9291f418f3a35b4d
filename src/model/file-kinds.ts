// What a file is for, going by its path alone.

const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//;
/** Only some languages end the name of a test's class in "Test". Elsewhere, abTest.ts is code. */
const TEST_NAME =
  /[._-](?:test|spec)s?\.\w+$|(?:^|\/)test_[^/]+$|(?:^|\/)[A-Z]\w*[a-z\d]Tests?\.(?:java|kt|scala|groovy|cs|fs|php|swift|cpp|cc)$/;
const PROSE =
  /\.(?:mdx?|markdown|txt|rst|adoc|pdf|po|pot|xliff?|png|jpe?g|gif|webp|svg|ico)$|(?:^|\/)(?:LICENSE|NOTICE|AUTHORS)$/i;
const COPY =
  /(?:^|\/)(?:locales?|i18n|translations|messages|reports?)\/.*\.(?:json|ya?ml|properties|strings|html|csv)$/i;
const STYLE = /\.(?:css|scss|sass|less|styl)$/i;
const SOURCE =
  /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kts?|scala|swift|m|mm|c|cc|cpp|cxx|h|hpp|cs|fs|php|exs?|erl|hs|ml|clj|dart|lua|pl|r|jl|zig|sh|bash|ps1|sql|vue|svelte|astro|tf)$/i;
const IMAGE_OR_FONT = /\.(?:png|jpe?g|gif|webp|avif|bmp|ico|icns|tiff?|heic|woff2?|[to]tf|ttc|eot)$/i;
const SCREEN = /\.(?:[jt]sx|vue|svelte|astro|html?|erb|hbs|njk|twig|xaml|storyboard)$/i;
const LOCKFILE =
  /(^|\/)((package-lock|npm-shrinkwrap|packages\.lock)\.json|pnpm-lock\.yaml|bun\.lockb|go(\.work)?\.sum|Package\.resolved|gradle\.lockfile|\.terraform\.lock\.hcl|(yarn|bun|deno|Cargo|Gemfile|composer|poetry|uv|pdm|pixi|Pipfile|Podfile|pubspec|mix|flake)\.lock)$/;

/** A `manifest` mixes test settings with what the code needs. */
export type Side = 'test' | 'test-settings' | 'manifest' | 'prose' | 'code';

const TEST_SETTINGS =
  /^(?:(?:vitest|jest|playwright|karma|cypress|ava|wdio|web-test-runner)(?:[.-][\w-]+)*\.(?:conf|config|workspace|projects)(?:\.[\w-]+)+|\.(?:mocharc|nycrc|c8rc|taprc)(?:\.\w+)?|tsconfig\.(?:test|spec|jest|vitest)\.json|\.?pytest\.(?:ini|toml)|\.coveragerc|noxfile\.py|\.rspec|phpunit(?:\.dist)?\.xml(?:\.dist)?|nextest\.toml|[\w.-]+\.runsettings|\.env\.test)$/;
const MANIFEST = /^(?:package\.json|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml|(?:GNUm|M|m)akefile)$/;
const TEST_SUPPORT =
  /(?:^|\/)(?:__(?:mocks|snapshots|fixtures)__|testdata|test[_-](?:data|utils?|helpers?|support|fixtures)|testutils?|(?:unit|integration|e2e)[_-]tests?|cypress|[\w.]+\.(?:Unit|Integration)?Tests|Tests)\/|^(?:fixtures|mocks)\/|(?:^|\/)(?:conftest\.py|tests?\.(?:[cm]?[jt]s|py|rs|sh)|test-[^/]+\.[cm]?[jt]s|(?:jest|vitest)[.-]setup\.\w+|setupTests\.\w+|(?:expected|golden)[\w.-]*\.(?:json|ya?ml|txt|csv|out))$|\.(?:snap|golden|bats|(?:cy|test-d|e2e)\.[jt]sx?)$/;
/** Text files that a build reads. */
const BUILD_TEXT = /(?:^|\/)(?:(?:requirements|constraints)[\w.-]*|requirements\/[^/]+|CMakeLists)\.(?:txt|in)$/;

/** The one classifier of files. A project's profile can correct it: see `classifier`. */
export function sideOf(path: string): Side {
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (TEST_SETTINGS.test(name)) return 'test-settings';
  if (isNamedAsTest(path) || TEST_FOLDER.test(path) || TEST_SUPPORT.test(path)) return 'test';
  if (MANIFEST.test(name)) return 'manifest';
  return isDocsStyleOrCopy(path) && !BUILD_TEXT.test(path) ? 'prose' : 'code';
}

export const isBuildText = (path: string): boolean => BUILD_TEXT.test(path);
export const isNamedAsTest = (path: string): boolean => TEST_NAME.test(path);
export const isTest = (path: string): boolean => sideOf(path) === 'test';
export const isDocsStyleOrCopy = (path: string): boolean => PROSE.test(path) || COPY.test(path) || STYLE.test(path);
export const isProgramText = (path: string): boolean => SOURCE.test(path);
export const isSource = (path: string): boolean => SOURCE.test(path) && !isTest(path);
export const isUserInterface = (path: string): boolean => (SCREEN.test(path) || STYLE.test(path)) && !isTest(path);

export const isImageOrFont = (path: string): boolean => IMAGE_OR_FONT.test(path);
export const isMigration = (path: string): boolean =>
  (/(?:^|\/)(?:migrat(?:e|ions?)|alembic\/versions)\//.test(path) || /(?:^|\/)V?\d+[_-][^/]*\.sql$/.test(path)) &&
  isSource(path);
export const isLockfile = (path: string): boolean => LOCKFILE.test(path);
