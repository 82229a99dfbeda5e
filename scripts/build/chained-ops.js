// tfjs-core has chained ops such as `x.add(y)` only as source for a bundler, which Node cannot load.
import { build } from 'esbuild';

await build({
  entryPoints: ['@tensorflow/tfjs-core/dist/public/chained_ops/register_all_chained_ops.js'],
  outfile: 'dist/agents/learned/tensor/chained-ops.cjs',
  bundle: true,
  platform: 'node',
  legalComments: 'eof',
  plugins: [
    {
      name: 'the installed ops',
      setup(bundler) {
        bundler.onResolve({ filter: /\/ops\// }, () => ({ path: '@tensorflow/tfjs-core', external: true }));
        bundler.onResolve({ filter: /\/(tensor|util)$/ }, () => ({ path: 'tensor', namespace: 'core' }));
        bundler.onLoad({ filter: /^/, namespace: 'core' }, () => ({
          contents: `const core = require('@tensorflow/tfjs-core');
            export const { Tensor } = core, { assert } = core.util, getGlobalTensorClass = () => _tfGlobals.get('Tensor');`,
        }));
        bundler.onResolve({ filter: /^@tensorflow\/tfjs-core$/ }, ({ path }) => ({ path, external: true }));
      },
    },
  ],
});
