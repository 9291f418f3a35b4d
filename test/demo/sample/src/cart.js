/** Prices are in cents. */
export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}

export function shipping(items) {
  return subtotal(items) >= 5000 ? 0 : 495;
}

export function total(items) {
  return subtotal(items) + shipping(items);
}
