# The JSON Schema of SARIF 2.1.0, from Microsoft's SARIF tools.
npm_file sarif @microsoft/jest-sarif@1.0.0-beta.0 lib/schemas/sarif-2.1.0-rtm.5.json
