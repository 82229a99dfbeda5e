import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{js,ts}'],
    setupFiles: ['test/setup.ts'],
    // The default leaves a core idle, which is half of a small machine.
    maxWorkers: '100%',
    // The time-outs only stop a test that hangs; no test measures speed.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
