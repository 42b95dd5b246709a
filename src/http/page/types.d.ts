// The parts of the API's answers that the page reads. openapi.yaml has the whole of them.

type Label = string | number | boolean;

interface Problem {
  code: string;
  detail: string;
  column?: string;
}

interface Column {
  name: string;
  type: string;
  missing: number;
  distinct?: number | null;
  levels?: Label[] | null;
  min?: number | null;
  max?: number | null;
  index: boolean;
  ignored?: string;
  problem?: string;
}

interface Inspection {
  rows: number;
  columns: Column[];
}

interface ModelInput {
  name: string;
  type: string;
  levels?: Label[];
  min?: number;
  max?: number;
  typical?: number;
}

interface Model {
  id: string;
  type: string;
  target: string;
  features: string[];
  inputs: ModelInput[];
  coefficients: { std_error: number | null }[];
  options: Record<string, unknown>;
}

interface ModelEntry {
  id: string;
  created_at: string;
  type?: string;
  target?: string;
  features?: string[];
}

interface Alias {
  name: string;
  model: string;
}

interface Prediction {
  predictions: (Label | null)[];
  probabilities?: (number | number[] | null)[];
  lower?: (number | null)[];
  upper?: (number | null)[];
  classes?: Label[];
  positive_class?: Label;
  warnings: { message: string }[];
}

/** A file with the options that it is read by. An example also has its address. */
interface Table {
  file: File;
  reading: Record<string, string>;
  address?: string;
}

/** One request to the API. */
interface Call {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  query?: Record<string, string>;
  table?: Table;
  json?: unknown;
  accept?: string;
  /** The name of the file that the answer is saved to. */
  saveAs?: string;
}

/** How long work is followed and stopped. Without a share, the length of the step is unknown. */
interface Watch {
  signal: AbortSignal;
  progress(step: string, share?: number): void;
}
