import { prepareCurves } from './curves';
import { prepareMatmul } from './matmul';
import { preparePack } from './pack';

export * from './layers';
export * from './scan';
export * from './training';

export function prepare(): void {
  prepareCurves();
  preparePack();
  prepareMatmul();
}
