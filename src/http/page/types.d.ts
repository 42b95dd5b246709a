// The page's own records. answers.d.ts has what the server sends.

/** Everything that the page knows. Views are drawn from it, and keep nothing of their own. */
interface State {
  place: Place;
  /** Step one. */
  table?: Table;
  /** The table that step one held before, if it had reading options that this one might want. */
  formerTable?: Table;
  /** The columns of `table`. While new reading options are tried, those of the last reading. */
  inspection?: Inspection;
  /** Step two. */
  choices: Choices;
  /** The model that `place` names, once it has arrived. */
  model?: Model;
  /** The work on each model that this tab has seen, by its id. */
  desks: Map<string, Desk>;
  /** The id of the model that was shown last, to which the list returns. */
  lastOpened?: string;
  /** How many models the list shows. */
  listLength: number;
  /** Counts the moments at which names and lists may have changed on the server. */
  epoch: number;
  /** A fit that ended while the user was busy elsewhere. */
  news?: { text: string; link: string; address: string };
  /** The request for the curl bar. */
  lastCall?: Call;
}

/** What the address says. */
interface Place {
  isList: boolean;
  search: string;
  /** An id or an alias. */
  model?: string;
  tab: string;
}

/** Values of controls, by the name of their option. An option that is absent has its default. */
type Values = Record<string, string>;

/** A file with the options that it is read by. */
interface Table {
  file: File;
  reading: Values;
  /** Of an example. */
  address?: string;
  /** The spellings of a missing cell that a model remembers, in place of the usual ones. */
  remembered?: string[];
}

/** What the user has chosen in step two, some of which may not apply to the present table. */
interface Choices {
  /** The names of the columns that these choices were made among. */
  among: string[];
  values: Values;
  /** The type chosen for each target. */
  types: Map<string, string>;
  /** The columns that were ticked or unticked as features. */
  ticks: Map<string, boolean>;
}

/** The choices as they apply to a table: what step two shows, and what a fit sends. */
interface Plan {
  columns: Column[];
  target?: Column;
  type: string;
  /** Of the options that apply. */
  values: Values;
  features: Column[];
  /** What a column is, if it cannot be a feature. */
  roles: Map<string, string>;
  /** Choices of a column that the table no longer has. */
  lost: { label: string; column: string }[];
}

/** The user's work on one model. */
interface Desk {
  /** What the model was fitted from, if that happened in this tab. */
  origin?: { table: Table; choices: Choices; call: Call };
  /** The rows to plot. */
  rows?: Table;
  feature: string;
  /** What was typed in the Predict form, by input. */
  row: Map<string, string>;
  /** Whether Predict was pressed since the row last changed. */
  isRowSent: boolean;
  toScore?: Table;
  newName: string;
  /** The category whose levels the effects are given for. */
  split: string;
  hypotheses: string;
  areHypothesesSent: boolean;
  /** The id of the model to compare with. */
  rival: string;
  /** Of a model of groups, the one to show. */
  group: string;
}

/** A control, under the name of the API's option. */
interface Setting<Context = unknown> {
  name: string;
  label: string;
  /** By default a line of text, or with `choices` a list to pick one from. */
  kind?: "number" | "several" | "formula";
  /** Each value with its label. */
  choices?: (context: Context) => [string, string][];
  placeholder?: string;
}

interface FitSetting extends Setting<Plan> {
  applies?: (plan: Plan) => unknown;
  /** The value that is sent unless another is chosen, where the API has no default. */
  initial?: string;
  /** Shown without opening More options. */
  isBasic?: boolean;
  /** It names columns. Those with a role of their own are not features. */
  columns?: "role" | "named";
}

/** One request to the API. */
interface Call {
  method: "GET" | "POST" | "PUT" | "DELETE";
  path: string;
  query?: Values;
  table?: Table;
  json?: unknown;
  headers?: Record<string, string>;
  /** The name of the file that the answer is saved to. */
  saveAs?: string;
}

/** How long work is followed and stopped. Without a share, the length of the step is unknown. */
interface Watch {
  signal: AbortSignal;
  progress(step: string, share?: number): void;
}
