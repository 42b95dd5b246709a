// The parts of the API's answers that the page reads. openapi.yaml has the whole of them.

type Label = string | number | boolean;

interface Problem {
  status?: number;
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
  groups?: { fitted: number; failed: number };
}

interface Model extends Required<Omit<ModelEntry, "formula" | "metrics" | "groups">> {
  inputs: ModelInput[];
  classes?: Label[];
  positive_class?: Label;
  /** A model of groups has these two in place of coefficients. */
  by?: string[];
  groups?: ModelEntry["groups"];
  coefficients?: Coefficient[];
  absorbed?: unknown[];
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

interface Estimate {
  estimate: number | null;
  std_error: number | null;
  lower: number | null;
  upper: number | null;
  p_value: number | null;
}

interface Coefficient extends Estimate {
  term: string;
  class?: Label;
}

interface Effect extends Estimate {
  feature: string;
  kind: "slope" | "step";
  level?: Label;
  reference?: Label;
  class?: Label;
  by?: Record<string, Label>;
}

interface Test {
  test?: string;
  statistic: number | null;
  df: number;
  p_value: number | null;
}

interface Compared {
  metrics: Record<string, unknown>;
  differences?: Record<string, Estimate>;
}

interface Comparison {
  rows: { used: number };
  models: [Compared, Compared];
  warnings?: Warning[];
}

interface Group {
  key: Record<string, Label>;
  coefficients?: Coefficient[];
  rows?: { used: number };
  warnings?: Warning[];
  error?: Problem;
}
