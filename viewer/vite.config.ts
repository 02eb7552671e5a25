import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Relative addresses keep the page working behind a tunnel or a proxy with a path prefix.
  base: './',
  build: {
    emptyOutDir: true,
    // `lapse` embeds exactly index.html, viewer.js, viewer.css and icon.svg.
    assetsInlineLimit: 0,
    modulePreload: false,
    rollupOptions: { output: { entryFileNames: 'viewer.js', assetFileNames: 'viewer[extname]' } },
  },
  test: {
    fileParallelism: false,
    projects: [
      { test: { name: 'unit', include: ['src/**/*.test.ts'], testTimeout: 120_000 } },
      {
        test: {
          name: 'browser',
          include: ['tests/**/*.test.ts'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          expect: { poll: { timeout: 30_000, interval: 30 } },
        },
      },
    ],
  },
});
