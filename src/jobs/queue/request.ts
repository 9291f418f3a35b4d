import type { ImplementRequest } from '../slice/writer';

/** What a request may say about work in a checkout of our own. */
export interface AwayOptions {
  /** The backend that reviews each slice. */
  reviewer?: string;
  /** In place of the profile's set-up command. */
  setup?: string;
  /** The gates have the host's network, so slices are built one at a time. */
  hostNetwork?: boolean;
  /** The user's yes to whatever has no sandbox. */
  allowUnconfined?: boolean;
}

export interface QueueRequest extends Omit<ImplementRequest, 'slice' | 'role' | 'images'>, AwayOptions {
  max?: number;
  jobs?: number;
  until?: Date;
  maxTokens?: number;
  waitForLimits?: boolean;
}
