/** Windows has no shell scripts (the stand-in is one), signals, modes or FIFOs, and links need a privilege there. */
export const windows = process.platform === 'win32';

export const linux = process.platform === 'linux';
