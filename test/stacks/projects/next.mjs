import { json, lockOf, nodeTest } from './text.mjs';

const manifest = (more = {}) =>
  json({
    name: 'shop',
    private: true,
    type: 'module',
    scripts: { build: 'next build', test: 'node --test' },
    dependencies: { next: '16.5.3', ...more, react: '19.3.1', 'react-dom': '19.3.1' },
  });

const page = (name, call) => `import { ${name} } from '../lib/${name}.js';

export default function Page() {
  return <main>{${call}}</main>;
}
`;

export const next = {
  name: 'next',
  tools: ['node'],
  env: { NEXT_TELEMETRY_DISABLED: '1' },
  files: {
    'package.json': manifest(),
    'package-lock.json': lockOf('next'),
    '.gitignore': 'node_modules\n.next\n',
    'app/layout.js': `export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>{children}</body>
    </html>
  );
}
`,
    'app/page.js': page('price', 'price(250)'),
    'lib/price.js': 'export const price = (cents) => (cents / 100).toFixed(2);\n',
    'test/price.test.js': nodeTest('price', '../lib/price.js', 'price(250)', "'2.50'"),
  },
  prepare: 'npm run build',
  install: 'npm install',
  gates: ['npm run build', 'npm test'],
  // A build is a gate only where a prompt says so.
  verify: '`npm run build` passes.',
  slices: [
    {
      title: 'Basket',
      must: 'The front page says how many things are in the basket.',
      package: 'pluralize',
      files: {
        'package.json': manifest({ pluralize: '8.0.0' }),
        'app/page.js': page('basket', 'basket(2)'),
        'lib/basket.js': `import pluralize from 'pluralize';

export const basket = (amount) => pluralize('box', amount, true);
`,
        'test/basket.test.js': nodeTest('basket', '../lib/basket.js', 'basket(2)', "'2 boxes'"),
      },
      makes: ['package-lock.json'],
    },
  ],
  untested: { 'lib/tip.js': 'export const tip = (cents) => Math.round(cents * 0.15);\n' },
};
