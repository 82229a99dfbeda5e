export { type CompareOptions, type Comparison, compare } from './compare/compare.js';
export type { ComparedAgent } from './compare/score.js';
export type { Reproduction } from './reproduce/findings.js';
export { type ReproduceOptions, reproduce } from './reproduce/index.js';
export type { Run as SweepRun, Sweep } from './sweep/folder.js';
export { type ReportOptions, reportSweep, type SweepReport } from './sweep/report/report.js';
export { type SlurmOptions, type Submission, submitSweep } from './sweep/slurm.js';
export type { SweepSpec } from './sweep/spec.js';
export { planSweep, runSweep, type SweepOptions } from './sweep/sweep.js';
