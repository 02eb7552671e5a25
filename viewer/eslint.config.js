import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import typescript from 'typescript-eslint';

/** The folders of src. Each uses only those before it. */
const LAYERS = [
  ...['api', 'base', 'net', 'state', 'widgets', 'tiles', 'plugin'],
  ...['timeline', 'details', 'panels', 'shell', 'kinds', 'compare', 'report'],
];

function forbid(files, ...patterns) {
  return { files: [files], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

const laterThan = (layer) => ({
  regex: `^(\\.\\./)+(${[...LAYERS.slice(LAYERS.indexOf(layer) + 1), 'main'].join('|')})(/|$)`,
  message: 'A folder uses only those before it in LAYERS.',
});

const kindsOtherThan = (allowed) => ({
  regex: `^\\.\\./(?!(${['\\.\\.', ...allowed].join('|')})(/|$))`,
  message: 'Of the other kinds, one may use zones and plots. Go through plugin/kind.tsx.',
});

export default defineConfig(
  { ignores: ['dist', 'eslint.config.js'] },
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      eqeqeq: 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      'no-restricted-syntax': [
        'error',
        {
          selector:
            ':matches(Identifier, JSXIdentifier)[name=/^(innerHTML|outerHTML|insertAdjacentHTML|dangerouslySetInnerHTML)$/]',
          message: "A trace's text must never become markup.",
        },
      ],
    },
  },
  LAYERS.map((layer) => forbid(`src/${layer}/**`, laterThan(layer))),
  forbid('src/kinds/*/**', laterThan('kinds'), kindsOtherThan(['zones', 'plots'])),
  forbid('src/kinds/{zones,plots}/**', laterThan('kinds'), kindsOtherThan([])),
  forbid('src/kinds/images/**', laterThan('kinds'), kindsOtherThan(['frames'])),
);
