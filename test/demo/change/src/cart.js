/** Prices are in cents. */
export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price * item.quantity, 0);
}

export function shipping(items) {
  return subtotal(items) >= 5000 ? 0 : 495;
}

/** A coupon's percent is a whole number: 10 means 10% off. */
export function total(items, coupon) {
  const discount = subtotal(items) * coupon.percent;
  return subtotal(items) - discount + shipping(items);
}
