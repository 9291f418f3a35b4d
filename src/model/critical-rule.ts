export interface CriticalRule {
  id: string;
  text: string;
  layer: 'user' | 'parent' | 'project';
  /** Absolute. */
  file: string;
  line: number;
}
