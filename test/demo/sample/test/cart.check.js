import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';

test('a small order pays for shipping', () => {
  assert.equal(total([{ price: 1000, quantity: 2 }]), 2495);
});
