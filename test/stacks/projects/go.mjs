import { goProxy } from '../registries.mjs';

const manifest = (version) => `module example.com/shop\n\ngo 1.26\n\nrequire example.com/tinycents v${version}\n`;

const tested = (name, code, call, expected) => ({
  [`${name.toLowerCase()}.go`]: `package shop\n\n${code}`,
  [`${name.toLowerCase()}_test.go`]: `package shop

import "testing"

func Test${name}(t *testing.T) {
\tif got := ${call}; got != ${expected} {
\t\tt.Fatalf("got %v", got)
\t}
}
`,
});

const through = (name, theirs) =>
  `import "example.com/tinycents"\n\nfunc ${name}(cents int) string {\n\treturn tinycents.${theirs}(cents)\n}\n`;

export const go = (url) => ({
  name: 'go',
  tools: ['go'],
  registry: goProxy,
  env: { GOPROXY: url, GOSUMDB: 'off', GOTOOLCHAIN: 'local', CGO_ENABLED: '0' },
  files: { 'go.mod': manifest('1.0.0'), ...tested('Price', through('Price', 'Dollars'), 'Price(250)', '"2 dollars"') },
  // Once there is a go.sum it must serve as it is: `go test` refuses one that lags.
  install: 'if [ -f go.sum ]; then go mod verify; else go mod tidy; fi',
  gates: ['go test ./...'],
  slices: [
    {
      title: 'Total',
      must: 'Two prices can be added up.',
      files: tested('Total', 'func Total(a, b int) int {\n\treturn a + b\n}\n', 'Total(1, 2)', '3'),
    },
    {
      title: 'Abroad',
      must: 'A price can be given in euros.',
      package: 'tinycents',
      files: {
        'go.mod': manifest('1.1.0'),
        ...tested('Abroad', through('Abroad', 'Euros'), 'Abroad(250)', '"2 euros"'),
      },
      makes: ['go.sum'],
    },
  ],
  untested: { 'tip.go': 'package shop\n\nfunc Tip(cents int) int {\n\treturn cents * 15 / 100\n}\n' },
});
