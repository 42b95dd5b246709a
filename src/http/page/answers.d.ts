// The parts of the API's answers that the page reads. openapi.yaml has the whole of them.

type Label = string | number | boolean;

interface Problem {
  code: string;
  detail: string;
  column?: string;
}

interface Warning {
  code: string;
  message: string;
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
  typical_level?: Label;
  /** Its times are in UTC, and the model takes no local ones. */
  zoned?: boolean;
  /** What a missing cell is taken for. */
  fill_level?: string;
}

/** A damaged model has only its id and date. */
interface ModelEntry {
  id: string;
  created_at: string;
  type?: string;
  method?: string;
  target?: string;
  features?: string[];
  rows?: { used: number };
  formula?: string | null;
  /** These two are null while the store cannot be reached. */
  aliases: string[] | null;
  tags: Record<string, string> | null;
  metrics?: Record<string, unknown>;
}

interface Model extends Required<Omit<ModelEntry, "formula">> {
  inputs: ModelInput[];
  classes?: Label[];
  coefficients: { std_error: number | null }[];
  metrics: { scale?: string };
  options: Record<string, unknown>;
  reading: { na_values?: string[] };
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
  threshold?: number;
  warnings: Warning[];
}
