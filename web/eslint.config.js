import js from "@eslint/js";
import globals from "globals";

const PAGE_SCRIPTS = "referee/src/**/*.js";

export default [
  { ignores: ["target/"] },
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
