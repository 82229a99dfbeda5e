// An agent with a policy and a value: npx nimgym accuracy examples/policy.js --board 1,3,5,7,9
// Its move is perfect, and its policy spreads a tenth of the probability over all legal moves.
import { legalMoves, nimSum, optimalMove } from 'nimgym';

export default {
  name: 'nine-in-ten',
  frames: 1,
  move([board]) {
    const [best, moves] = [optimalMove(board), legalMoves(board)];
    const policy = [[best.heap, best.to, 0.9], ...moves.map(({ heap, to }) => [heap, to, 0.1 / moves.length])];
    return { ...best, policy, value: nimSum(board) === 0 ? -1 : 1 };
  },
};
