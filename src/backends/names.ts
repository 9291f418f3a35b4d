import { BACKENDS } from './index';

/** For display. A record may name a backend that this version no longer has, or the editor's model. */
export function backendName(id: string): string {
  return BACKENDS.find((backend) => backend.id === id)?.name ?? id;
}
