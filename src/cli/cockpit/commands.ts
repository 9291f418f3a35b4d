import type { Command } from '../command';

export const COCKPIT_COMMANDS: Command[] = [];
