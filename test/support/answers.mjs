/** The ids that a brief lists, such as C1 and C2 for the letter C. */
export const idsIn = (brief, letter) =>
  [...brief.matchAll(new RegExp(`^- (${letter}\\d+):`, 'gm'))].map(([, id]) => id);

/** A scripted report with $ALL_PASS, $ALL_FIXED and $ALL_DONE replaced by a section that answers every item of its brief. */
export function withAnswers(report, brief) {
  const section = (name, letter, answer) => () => {
    const lines = idsIn(brief, letter).map((id) => `- ${id}: ${answer}`);
    return lines.length > 0 ? [name, ...lines].join('\n') : '';
  };
  return report
    .replace('$ALL_PASS', section('CHECKLIST', '[CR]', 'PASS — looked at it'))
    .replace('$ALL_DONE', section('REQUIREMENTS', 'R', 'done — in the change'))
    .replace('$ALL_FIXED', section('EARLIER', 'E', 'fixed — it was rewritten'));
}

/** The steps with which a scripted model ends its turn on a real CLI. */
export const reports = (content) => [
  ({ exchange }) => ({ write: `${exchange}/report.md`, content: `${content}\n\nUNVERIFIED\nnone\n` }),
  { text: 'The report is written.' },
];
