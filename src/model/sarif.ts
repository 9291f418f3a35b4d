export interface SarifResult {
  ruleId: string;
  level: 'error' | 'warning' | 'note';
  message: string;
  /** Relative to the repository, with forward slashes. */
  file?: string | undefined;
  line?: number | undefined;
  endLine?: number | undefined;
}

/** A SARIF 2.1.0 log of one run. */
export function sarifLog(results: SarifResult[]) {
  const rules = [...new Set(results.map(({ ruleId }) => ruleId))].map((id) => ({ id }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'Harness Cockpit', rules } }, results: results.map(toResult) }],
  };
}

function toResult({ ruleId, level, message, file, line, endLine }: SarifResult) {
  const result = { ruleId, level, message: { text: message } };
  if (!file) return result;
  // The round trip through bytes replaces a lone surrogate, which encodeURIComponent refuses.
  const uri = Buffer.from(file).toString().split('/').map(encodeURIComponent).join('/');
  const region = line && line > 0 ? { region: { startLine: line, endLine: Math.max(line, endLine ?? line) } } : {};
  return { ...result, locations: [{ physicalLocation: { artifactLocation: { uri }, ...region } }] };
}
