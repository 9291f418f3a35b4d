// What scripted agents report.

export const GO = 'VERDICT: GO\n\nFINDINGS\nNone.\n\nUNVERIFIED\nNothing.\n';
export const DONE = 'VERDICT: DONE\n\nDONE\nAdded it.\n\nGATES\nNone.\n\nUNVERIFIED\nNothing.\n';

/** The step of a writer that has met every requirement. */
export const done = (rest = '') => ({ report: `VERDICT: DONE\n\n${rest}\n\n$ALL_DONE\n\nUNVERIFIED\nnone\n` });

/** The step of a prover that names its tests and their command. */
export const proofReport = (tests, command = `node ${tests}`) => ({
  report: `VERDICT: DONE\n\nPROOF\nTests: ${tests}\nCommand: ${command}\n\nUNVERIFIED\nnone\n`,
});

export const finding = (title, place, quote, severity = 'high') =>
  `[${severity}] ${title}\n   Location: ${place}\n   Quote: \`${quote}\`\n   Failure case: It breaks.`;
