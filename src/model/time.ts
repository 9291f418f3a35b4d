/** "8s", "4m12s", "1h05m" */
export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  const two = (amount: number) => String(amount % 60).padStart(2, '0');
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m${two(seconds)}s` : `${Math.floor(minutes / 60)}h${two(minutes)}m`;
}

/** The user's local time, with the day unless it is today. */
export function localTime(iso: string, now = new Date()): string {
  const time = new Date(iso);
  const two = (amount: number) => String(amount).padStart(2, '0');
  const day = `${time.getFullYear()}-${two(time.getMonth() + 1)}-${two(time.getDate())} `;
  return `${time.toDateString() === now.toDateString() ? '' : day}${two(time.getHours())}:${two(time.getMinutes())}`;
}
