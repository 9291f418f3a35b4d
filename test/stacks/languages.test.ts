import { test } from 'vitest';
import { SANDBOXES } from '../proof/support';
import { standInNight } from './night';
import { cargo } from './projects/cargo.mjs';
import { go } from './projects/go.mjs';
import { poetry, uv } from './projects/python.mjs';

test.for(SANDBOXES)('a packaged uv project ships and lands, %s', (sandbox) => standInNight(uv, sandbox));

test('a Poetry project ships and lands', () => standInNight(poetry));

test.for(SANDBOXES)('a Go module ships and lands, %s', (sandbox) => standInNight(go, sandbox));

test.for(SANDBOXES)('a Cargo crate ships and lands, %s', (sandbox) => standInNight(cargo, sandbox));
