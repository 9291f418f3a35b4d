/** A page of plain text that any front end can show. Nothing in it is markup. */
export interface Document {
  title: string;
  sections: Section[];
}

export interface Section {
  heading?: string;
  /** A string is a paragraph. */
  blocks: (string | Table)[];
}

export interface Table {
  /** Absent in a table of labels and their values. */
  columns?: string[];
  rows: string[][];
}
