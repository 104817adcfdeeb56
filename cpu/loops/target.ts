/** What the loop planner knows of the renderer. */
export interface Target {
  readonly vectors: boolean;
  readonly fusedMultiplyAdd: boolean;
  readonly threads: number;
}
