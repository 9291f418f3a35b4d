export const WORK_LABEL = 'Work commit';
const RECORDED = new RegExp(`${WORK_LABEL}\\W+([0-9a-f]{4,64})\\b`);

export function workCommitLine(commit: string): string {
  return `- **${WORK_LABEL}** : ${commit}`;
}

/** The work commit that a log records. Only a close writes one. */
export function workCommitIn(log: string): string | undefined {
  return RECORDED.exec(log)?.[1];
}
