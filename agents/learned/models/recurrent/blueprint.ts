import type { Board } from '../../../../src/game/board.js';
import type { Cell, Matrix, Ops, Scalar, Tf, Weights } from '../../tensor/ops.js';
import type { RecurrentConfig } from './config.js';

/** One training step, as an extra loss sees it. */
export interface LossContext {
  readonly tf: Tf;
  readonly step: number;
  readonly boards: readonly Board[];
  /** Every weight by name. The cell's start with `cell.`. */
  readonly weights: Weights;
  /** [boards, state]: the state after each board's scan. */
  readonly states: Matrix;
  /** [boards, N · 2^B]: the logit of each action. */
  readonly logits: Matrix;
}

/** A term that is added to the loss. It must depend on its argument alone, or a run will not resume bit for bit. */
export type ExtraLoss = (context: LossContext) => Scalar;

/** A recurrent network's config with the code that it names. */
export interface Blueprint<C extends RecurrentConfig = RecurrentConfig> {
  readonly ops: Ops;
  readonly config: C;
  readonly cell: Cell;
  readonly extraLoss?: ExtraLoss;
}
