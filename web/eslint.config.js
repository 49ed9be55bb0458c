import js from "@eslint/js";
import globals from "globals";

// ESLint runs in the repository's root, so that it can check the JavaScript starter too.
const PAGE_SCRIPTS = "web/scripts/**/*.js";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: [PAGE_SCRIPTS], languageOptions: { globals: globals.node } },
  {
    files: [PAGE_SCRIPTS],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names and logs are other people's text, and must never be parsed as markup.
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML", "write"].map((property) => ({ property })),
      ],
    },
  },
];
