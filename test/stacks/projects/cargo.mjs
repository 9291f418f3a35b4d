import { cargoRegistry } from '../registries.mjs';

const manifest = (version) => `[package]
name = "shop"
version = "1.0.0"
edition = "2024"

[dependencies]
tinycents = "=${version}"
`;

const LIBRARY = 'pub mod abroad;\npub mod tip;\npub mod total;\n';
const through = (name, theirs) => `pub fn ${name}(cents: u32) -> String {\n    tinycents::${theirs}(cents)\n}\n`;
const check = (name, call, expected) => `#[test]\nfn ${name}() {\n    assert_eq!(shop::${call}, ${expected});\n}\n`;

export const cargo = (url) => ({
  name: 'cargo',
  tools: ['cargo'],
  registry: cargoRegistry,
  home: {
    '.cargo/config.toml': `[source.crates-io]\nreplace-with = "ours"\n\n[source.ours]\nregistry = "sparse+${url}/"\n`,
  },
  files: {
    '.gitignore': '/target\n',
    'Cargo.toml': manifest('1.0.0'),
    'src/lib.rs': `${LIBRARY}\n${through('price', 'dollars')}`,
    'src/abroad.rs': '//! Prices in other currencies.\n',
    'src/tip.rs': '//! Tips.\n',
    'src/total.rs': '//! Sums of prices.\n',
    'tests/price.rs': check('price', 'price(250)', '"2 dollars"'),
  },
  install: 'cargo fetch',
  gates: ['cargo test'],
  slices: [
    {
      title: 'Total',
      must: 'Prices can be added up.',
      files: {
        'src/total.rs': '//! Sums of prices.\n\npub fn total(prices: &[u32]) -> u32 {\n    prices.iter().sum()\n}\n',
        'tests/total.rs': check('total', 'total::total(&[1, 2])', '3'),
      },
    },
    {
      title: 'Abroad',
      must: 'A price can be given in euros.',
      package: 'tinycents',
      files: {
        'Cargo.toml': manifest('1.1.0'),
        'src/abroad.rs': `//! Prices in other currencies.\n\n${through('abroad', 'euros')}`,
        'tests/abroad.rs': check('abroad', 'abroad::abroad(250)', '"2 euros"'),
      },
      makes: ['Cargo.lock'],
    },
  ],
  untested: { 'src/tip.rs': '//! Tips.\n\npub fn tip(cents: u32) -> u32 {\n    cents * 15 / 100\n}\n' },
});
