// The rules for the page, its tests and its benchmark. Paths are from the top of the checkout.
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["web/generated", "**/*.js"] },
  typescript.configs.strictTypeChecked,
  typescript.configs.stylisticTypeChecked,
  {
    languageOptions: { parserOptions: { project: "tsconfig.json", tsconfigRootDir: import.meta.dirname } },
    rules: {
      eqeqeq: "error",
      "max-len": ["error", 130],
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Identifier, JSXIdentifier)[name=/^(inner|outer|insertAdjacent|dangerouslySetInner)HTML$/]",
          message: "Names and logs must stay text.",
        },
      ],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    },
  },
);
