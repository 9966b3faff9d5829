// Run from the repository's root, where these patterns start.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["src/serve/app/**"], languageOptions: { globals: globals.browser } },
  // Tests run in Node, and hand some of their functions to the page.
  {
    files: ["tests/app/**", "benches/serve/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
