import assert from 'node:assert/strict';
import { test } from 'node:test';
import { shipping } from '../src/cart.js';

test('a small order pays for shipping', () => {
  assert.equal(shipping([{ price: 1000, quantity: 2 }]), 495);
});
