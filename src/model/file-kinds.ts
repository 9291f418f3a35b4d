// What a file is for, going by its path alone.

const TEST =
  /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\/|[._-](?:test|spec)s?\.\w+$|(?:^|\/)test_[^/]+$|[a-z]Tests?\.\w+$/;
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

export const isTest = (path: string): boolean => TEST.test(path);
export const isDocsStyleOrCopy = (path: string): boolean => PROSE.test(path) || COPY.test(path) || STYLE.test(path);
export const isProgramText = (path: string): boolean => SOURCE.test(path);
export const isSource = (path: string): boolean => SOURCE.test(path) && !isTest(path);
export const isUserInterface = (path: string): boolean => (SCREEN.test(path) || STYLE.test(path)) && !isTest(path);

export const isImageOrFont = (path: string): boolean => IMAGE_OR_FONT.test(path);
export const isLockfile = (path: string): boolean => LOCKFILE.test(path);
